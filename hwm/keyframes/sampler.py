"""Keyframes from geometry: the demonstrator, the classical baseline, and the last resort of `auto`."""

from __future__ import annotations

from dataclasses import replace

from hwm.skills.library import Skills
from hwm.world.keyframe import SAMPLED, Candidate
from hwm.world.scene import Belief, Scene
from hwm.world.subgoal import Move


class Sampler:
    """Proposes what the move's skill samples; with `search`, what it finds by its slower search."""

    source = SAMPLED

    def __init__(self, skills: Skills, search: bool = False) -> None:
        self._skills, self.searches = skills, search

    def predict(self, scene: Scene, belief: Belief, move: Move) -> list[Candidate]:
        skill = self._skills.of(move)
        ways = list((skill.search if self.searches else skill.sample)(scene, belief, move))
        candidates = (
            way if isinstance(way, Candidate) else Candidate(tuple(way), 1 / len(ways)) for way in ways
        )
        return [replace(candidate, source=self.source) for candidate in candidates]


def samplers(skills: Skills) -> list[Sampler]:
    """In the order in which to ask them."""
    return [Sampler(skills), Sampler(skills, search=True)]
