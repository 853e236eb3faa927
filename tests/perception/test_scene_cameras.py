"""Cameras that the scene file gives."""

from pathlib import Path

import pytest

from hwm.episode.episode import open_arena, run_episode
from hwm.episode.settings import Settings
from hwm.errors import InputError

INIT = "(hand-empty) (on-table a) (on-table b) (clear a) (clear b)"
CAMERAS = Path(__file__).with_name("wrist-and-side.toml").read_text()


def test_a_wrist_camera_rides_on_the_hand_and_serves_perception(own_problem):
    problem = own_problem("blocks", "a b - block", INIT, "(on a b)", CAMERAS)
    with open_arena(problem, Settings()) as (layout, arena, _):
        seen = arena.port().observe()
    wrist, side = seen.views
    hand = layout.scene.robot.link_pose("panda_hand", seen.senses.joints, 0.0)
    assert (wrist.depth.shape, side.depth.shape) == ((256, 256), (240, 320))
    assert hand.local(wrist.world_from_camera.position) == pytest.approx([0.05, 0, 0], abs=1e-4)
    assert run_episode(problem, Settings()).success


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ('"panda_hand"', '"panda_hnad"', "no link 'panda_hnad'"),
        ("fov = 1.2", "fov = 60", "radians"),
        ("[0.05, 0, 1]", "[0.05, 0, 0]", "its own position"),
        ('"wrist"', '"side"', "two cameras"),
    ],
)
def test_a_camera_that_cannot_be_is_refused(own_problem, old, new, said):
    with pytest.raises(InputError, match=said):
        run_episode(
            own_problem("blocks", "a b - block", INIT, "(on a b)", CAMERAS.replace(old, new)), Settings()
        )
