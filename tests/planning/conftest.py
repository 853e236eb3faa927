from contextlib import ExitStack
from types import SimpleNamespace

import numpy as np
import pytest

from hwm.keyframes.sampler import samplers
from hwm.planning.collisions import CollisionChecker
from hwm.planning.feasibility import FeasibilityChecker
from hwm.planning.options import Options
from hwm.planning.refinement import Refiner
from hwm.sim.twin import BulletTwin
from hwm.skills.decomposition import moves_to
from hwm.skills.library import Skills
from hwm.world.relations import Fact
from hwm.world.scene import Belief


@pytest.fixture
def desk(tabletop):
    """A scene as `tabletop` builds it, a true belief, and the planning parts. Nothing is ever executed."""
    with ExitStack() as stack:

        def build(**things):
            scene, state = tabletop(**things)
            seen = dict.fromkeys(scene.bodies, np.zeros((1, 6)))
            belief = Belief(state.joints, state.opening, state.poses, state.travel, points=seen)
            skills, twin = Skills(), stack.enter_context(BulletTwin(scene))
            checker = FeasibilityChecker(scene, skills, CollisionChecker(scene, twin))
            refiner = Refiner(scene, Options(scene, skills, checker, samplers(skills)))

            def moves(*facts):
                split = (text.split() for text in facts)
                return [m for name, *args in split for m in moves_to(scene, skills, Fact(name, tuple(args)))]

            return SimpleNamespace(
                scene=scene, belief=belief, skills=skills, checker=checker, refiner=refiner, moves=moves
            )

        yield build
