import json
import shutil

import h5py
import numpy as np
import pytest

from hwm.cli.app import main
from hwm.data.demonstrations.collection import Collection, EpisodeSource
from hwm.errors import InputError
from hwm.keyframes.dataset import read_demonstrations
from hwm.keyframes.extraction import extract_keyframes


def pick():
    """Across to a point above, down, a pause in which the gripper closes, and up."""
    corners = np.array([(0.3, 0, 0.3), (0.5, 0.1, 0.1), (0.5, 0.1, 0.02), (0.5, 0.1, 0.02), (0.5, 0.1, 0.2)])
    ease = (1 - np.cos(np.linspace(0, np.pi, 21)[1:, None])) / 2
    positions = np.vstack(
        [corners[:1], *(a + ease * (b - a) for a, b in zip(corners, corners[1:], strict=False))]
    )
    return positions, np.tile([1.0, 0, 0, 0], (81, 1)), np.arange(81) > 42


def test_keyframes_are_the_turning_point_the_grasp_and_the_end():
    above, grasp, end = extract_keyframes(*pick())
    assert abs(above - 20) <= 1 and 42 < grasp <= 62 and end == 80


@pytest.mark.parametrize("key", ["robot0_eef_pos", "ee_pos"])
def test_a_users_demonstrations_are_labelled_in_a_copy(tmp_path, capsys, key):
    positions, _, closed = motion = pick()
    with h5py.File(source := tmp_path / "demos.hdf5", "w") as file:
        for name in ("demo_10", "demo_2"):
            file[f"data/{name}/obs/{key}"], file[f"data/{name}/actions"] = (
                positions,
                2.0 * closed[:, None] - 1,
            )
    before = source.read_bytes()
    assert main(["label", str(source), "--out", str(tmp_path / "copy.hdf5"), "--json"]) == 0
    assert list(json.loads(capsys.readouterr().out)["keyframes"]) == ["demo_2", "demo_10"]
    with h5py.File(tmp_path / "copy.hdf5") as file:
        assert file["data/demo_2/keyframes"][()].tolist() == extract_keyframes(*motion)
    assert main(["label", str(source), "--out", str(source)]) == 2 and source.read_bytes() == before


def test_facts_actions_and_pictures_are_aligned(held_out):
    with h5py.File(held_out) as file:
        grasp, place = (file[f"episodes/000000000/{k:04d}"] for k in (0, 1))
        assert (grasp.attrs["action"], place.attrs["action"]) == ("(pick-up b)", "(stack b a)")
        assert "on b a" in place.attrs["facts_after"] and "on b a" not in place.attrs["facts_before"]
        assert grasp["color"].shape == (2, 240, 320, 3) and len(grasp["commands"]) == len(grasp["joints"])


def test_an_interrupted_collection_goes_on_to_the_same_data(held_out, tmp_path):
    source, out = EpisodeSource("blocks/tower-3"), tmp_path / "data.h5"
    episodes = Collection(source, out, range(2)).run()
    next(episodes)
    episodes.close()
    rest = Collection(source, out, range(2))
    assert rest.todo == [1] and list(rest.run()) == [(1, 4)]
    ours, theirs = (read_demonstrations(file) for file in (out, held_out))
    assert all(np.array_equal(ours[seed][-1].gripper, theirs[seed][-1].gripper) for seed in (0, 1))
    with pytest.raises(InputError, match="is of tower-3"):
        Collection(EpisodeSource(), out, range(2))


def test_the_data_set_of_format_1_opens(frozen):
    ((grasp, place),) = read_demonstrations(frozen / "pair.h5").values()
    assert grasp.subject[-1, 2] > 0.05 and len(place.keyframes) >= 3


def test_bad_data_sets_are_refused_with_the_cause(frozen, tmp_path):
    good, bad = frozen / "pair.h5", tmp_path / "bad.h5"

    def refused(cause):
        with pytest.raises(InputError, match=cause):
            read_demonstrations(bad)

    refused("no such data set")
    bad.write_bytes(good.read_bytes()[:-3000])
    refused("cut short")
    h5py.File(bad, "w").close()
    refused("not an hwm data set")
    with h5py.File(shutil.copyfile(good, bad), "r+") as file:
        next(iter(file["episodes"].values()))["0000/gripper_pose"][0, 0] = np.nan
    refused("impossible values")
    with h5py.File(bad, "r+") as file:
        file.attrs["format"] = 7
    refused("format 7")
