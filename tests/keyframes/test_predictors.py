import json
import shutil
from dataclasses import replace
from pathlib import Path

import cv2
import h5py
import numpy as np
import pytest
import torch
from safetensors.torch import save_file

import hwm
from hwm.cli.app import main
from hwm.errors import InputError
from hwm.geometry.pose import Pose
from hwm.keyframes.dataset import read_demonstrations
from hwm.keyframes.network_input import SUBJECT
from hwm.keyframes.training import Training
from hwm.keyframes.weights import load_model, shipped_weights


@pytest.mark.parametrize("loops", [1, 8])
def test_the_shipped_weights_are_exact_at_any_depth(held_out, capsys, loops):
    assert main(["eval", str(held_out), "--loops", str(loops), "--json"]) == 0
    report = json.loads(capsys.readouterr().out)
    assert report["moves"] == 8 and report["position_mm_p50"] < 2


def test_a_sheet_shows_imagined_beside_real_pictures(held_out, tmp_path):
    assert main(["eval", str(held_out), "--sheet", str(tmp_path / "sheet.png")]) == 0
    tiles = np.split(cv2.imread(str(tmp_path / "sheet.png"))[20:240].astype(float), 5, axis=1)
    assert np.abs(tiles[3] - tiles[4]).mean() < np.abs(tiles[0] - tiles[4]).mean()


def test_keyframes_follow_the_points_and_turn_with_the_scene(held_out):
    seen, predictor = read_demonstrations(held_out)[0][0].network_input, load_model().predictor(8)

    def grasp(network_input):
        return next(step.pose for step in predictor.propose(network_input)[0].steps if step.slot == 1)

    turn = Pose.at((0, 0, 0), 0.7)
    assert grasp(replace(seen, frames=turn.matrix @ seen.frames)).distance(turn @ grasp(seen)) < 1e-5
    taller = seen.points.copy()
    taller[SUBJECT, :, 2] *= 1.6  # From 4 cm to 6.4 cm, about its middle.
    assert grasp(replace(seen, points=taller)).position[2] - grasp(seen).position[2] == pytest.approx(
        0.012, abs=0.004
    )


def test_the_dense_baseline_drives_the_same_arm_under_its_own_name():
    result = hwm.run("blocks/tower-3", seed=100, predictor="dense")
    assert result.success and {step["source"] for step in result.steps} == {"dense"}
    with pytest.raises(InputError, match="--predictor dense"):
        hwm.run("blocks/tower-3", model=shipped_weights("dense"))


def test_the_uniform_baseline_says_how_to_get_weights_and_runs_with_them(held_out, tmp_path):
    with pytest.raises(InputError, match="hwm train --predictor uniform"):
        hwm.run("blocks/tower-3", predictor="uniform")
    list(Training([held_out], tmp_path / "own.safetensors", 2, kind="uniform").run())
    assert load_model(tmp_path / "own.safetensors", "uniform").predictors()[0].source == "uniform"


@pytest.mark.parametrize("kind", ["learned", "dense"])
def test_interrupted_training_ends_in_the_same_weights(held_out, tmp_path, kind):
    whole, parted = (tmp_path / f"{name}.safetensors" for name in ("whole", "parted"))
    curve = list(Training([held_out], whole, 30, device="cpu", kind=kind).run())
    assert curve[-1].loss < curve[0].loss
    next(Training([held_out], parted, 30, device="cpu", kind=kind).run())
    resumed = Training([held_out], parted, 30, device="cpu", kind=kind)
    assert resumed.step == 10 and list(resumed.run())[-1] == curve[-1]
    ours, theirs = (load_model(file, kind).network.state_dict() for file in (whole, parted))
    assert all(torch.equal(ours[name], theirs[name]) for name in ours)


def test_fine_tuning_starts_from_the_shipped_weights_and_leaves_them_alone(held_out, tmp_path, capsys):
    before, out = load_model().network.mode.clone(), tmp_path / "tuned.safetensors"
    command = ["train", str(held_out), "--out", str(out), "--from", "shipped", "--steps", "10", "--json"]
    assert main(command) == 0 and json.loads(capsys.readouterr().out)["position_mm_p50"] < 3
    assert torch.equal(load_model().network.mode, before) and not torch.equal(
        load_model(out).network.mode, before
    )
    assert out.with_suffix(".curves.png").exists() and main(command) == 2


def test_the_weights_of_format_1_predict_what_they_did(frozen):
    network_input = next(iter(read_demonstrations(frozen / "pair.h5").values()))[0].network_input
    best = load_model(frozen / "tiny.safetensors").predictor(8).propose(network_input)[0]
    assert best.steps[0].pose.position == pytest.approx(
        json.loads((frozen / "tiny.json").read_text()), abs=1e-4
    )


def test_bad_weights_are_refused_with_the_cause(frozen, tmp_path):
    good, bad = (frozen / "tiny.safetensors").read_bytes(), tmp_path / "bad.safetensors"

    class Trap:
        def __reduce__(self):
            return (tmp_path / "unpickled").touch, ()

    spoilers = [
        (lambda: bad.write_bytes(good[:-100]), "not a whole safetensors file"),
        (lambda: bad.write_bytes(good[:-4] + bytes([good[-4] ^ 1]) + good[-3:]), "checksum"),
        (lambda: bad.write_bytes(good.replace(b'"format":"1"', b'"format":"7"')), "format 7"),
        (lambda: save_file({"weight": torch.ones(2)}, bad), "not the weights of an hwm"),
        (lambda: torch.save(Trap(), bad), "never unpickles"),
    ]
    for spoil, cause in spoilers:
        spoil()
        with pytest.raises(InputError, match=cause):
            load_model(bad)
    assert not (tmp_path / "unpickled").exists()


def test_the_predictor_in_the_docs_builds_a_tower():
    page, names = (Path(__file__).parents[2] / "docs" / "keyframes.md").read_text(), {}
    exec(page.split("<!-- predictor -->\n```python")[1].split("```")[0], names)
    assert names["result"].success and names["result"].steps[0]["source"] == "stacker"


def test_the_weights_and_data_set_of_format_2_predict_what_they_did(frozen):
    frozen = frozen.with_name("format2")
    ((grasp, place),) = read_demonstrations(frozen / "pair.h5").values()
    assert (grasp.network_input.holding, place.network_input.holding) == (False, True)
    model = load_model(frozen / "tiny.safetensors")
    assert model.network.skills == ("place", "wipe", "grasp")
    best = model.predictor(8).propose(grasp.network_input)[0]
    assert best.steps[0].pose.position == pytest.approx(
        json.loads((frozen / "tiny.json").read_text()), abs=1e-4
    )


def test_fine_tuning_on_a_new_skill_adds_its_name_to_the_weights(held_out, tmp_path):
    with h5py.File(shutil.copyfile(held_out, data := tmp_path / "data.h5"), "r+") as file:
        for episode in file["episodes"].values():
            episode["0000"].attrs["kind"] = "pluck"
    plucking = read_demonstrations(data)[0][0].network_input
    assert load_model().predictor(8).propose(plucking) == []
    list(Training([data], tmp_path / "tuned.safetensors", 10, "shipped", "cpu").run())
    tuned = load_model(tmp_path / "tuned.safetensors")
    assert tuned.network.skills == (*load_model().network.skills, "pluck") and tuned.predictor(8).propose(
        plucking
    )
