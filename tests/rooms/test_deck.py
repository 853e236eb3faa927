"""A thing that has fallen onto the base goes wherever the base does."""

from contextlib import closing

from hwm.episode.episode import LiveEpisode
from hwm.episode.settings import Settings

ROOM = """
[room]
size = [6, 4]
[objects.desk]
position = [1.3, 0]
[objects.counter]
shape = "counter"
position = [-2.6, 0]
"""


def test_the_base_does_not_chase_what_lies_on_it_and_does_the_rest(own_problem):
    task = own_problem(
        "errands",
        "can tin - thing desk counter - surface",
        "(hand-empty) (on can desk) (on tin desk)",
        "(on can counter) (on tin counter)",
        ROOM + "".join(f"[objects.{x}]\nsize = [0.04, 0.04, 0.09]\n" for x in ("can", "tin")),
    )
    with closing(LiveEpisode(task, Settings(invention=False))) as live:
        live.prepare()
        stage = live.arena.world.stage
        stage.engine.resetBasePositionAndOrientation(stage.ids["can"], (0.235, 0, 0.426), (0, 0, 0, 1))
        live.execute()
        verdict, episode = live.judge(), live.finish()
    assert verdict.q_score == 0.5 and "can has fallen onto the robot's base" in episode.failure.message
    assert not [x for attempt in episode.journal.attempts for x in attempt.efforts if x.trouble == "blocked"]
