import os
import re
import shutil
import signal
import subprocess
import sys
import time
import urllib.error
import urllib.request
from pathlib import Path

import cv2
import numpy as np
import psutil
import pytest

import hwm
from hwm.cli.app import main
from hwm.episode.settings import Settings
from hwm.records.pictures.drawing import portrait
from hwm.records.pictures.framing import frame
from hwm.records.pictures.painter import ScenePainter
from hwm.records.thoughts import read_thoughts
from hwm.records.viewer import page
from hwm.records.viewer.show import show_of_task

FAILURES = Path(__file__).parents[1] / "cases" / "failures"
HOSTILE = "</script><img src=x onerror=top.hacked=1>"
needs_viser = pytest.mark.skipif(not page.is_available(), reason="needs the extra `view`")


def case(number):
    return hwm.load(FAILURES / "domain.pddl", FAILURES / f"case-{number}.pddl")


@pytest.fixture
def browser():
    webdriver = pytest.importorskip("selenium.webdriver")
    if not (driver := shutil.which("chromedriver")):
        pytest.skip("needs Chromium and its driver")
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium") or shutil.which("chromium-browser") or ""
    quiet = "headless no-first-run disable-quic disable-background-networking disable-component-update disable-sync"
    for flag in (
        *quiet.split(),
        "enable-unsafe-swiftshader",
        "window-size=640,520",
        *["no-sandbox"] * (os.geteuid() == 0),
    ):
        options.add_argument(f"--{flag}")
    options.add_argument("--host-resolver-rules=MAP * ~NOTFOUND , EXCLUDE 127.0.0.1")  # No network.
    with webdriver.Chrome(options, webdriver.ChromeService(driver)) as session:
        yield session


def eventually(question, patience=60):
    deadline = time.monotonic() + patience
    while not (answer := question()):
        assert time.monotonic() < deadline
        time.sleep(0.3)
    return answer


def middle_of_the_green(browser):
    picture = cv2.imdecode(np.frombuffer(browser.get_screenshot_as_png(), np.uint8), cv2.IMREAD_COLOR).astype(
        int
    )
    blue, green, red = picture[:, picture.shape[1] // 3 :].transpose(2, 0, 1)
    found = np.argwhere(green - np.maximum(red, blue) > 45)
    return tuple(found.mean(axis=0)) if len(found) > 20 else None


@needs_viser
def test_a_browser_draws_a_run_moves_it_and_keeps_a_name_as_text(own_problem, tmp_path, browser):
    scene = (
        '[objects.a]\ncolor = "#00ff00"\nposition = [0.5, -0.2]\n[objects.b]\nposition = [0.5, 0.2]\n'
        f'[[keep_out]]\nname = "{HOSTILE}"\nposition = [0.8, 0.5]\nsize = [0.05, 0.05, 0.05]'
    )
    init = "(on-table a) (on-table b) (clear a) (clear b) (hand-empty)"
    task = own_problem("blocks", "a b - block", init, "(on a b)", scene)
    result = hwm.run(hwm.Task(**{**vars(task), "name": HOSTILE}), out=tmp_path / "run", predictor="sampled")
    assert result.success and 'href="view.html"' in (tmp_path / "run/report.html").read_text()
    browser.get((tmp_path / "run/view.html").as_uri())
    before = eventually(lambda: middle_of_the_green(browser))
    browser.execute_script(
        "const last = [...document.querySelectorAll('button[data-time]')].pop();"
        f"last.dataset.time = {result.steps[-1]['end']}; last.click()"
    )
    eventually(
        lambda: (now := middle_of_the_green(browser)) and np.linalg.norm(np.subtract(now, before)) > 40
    )
    assert browser.find_element("tag name", "h1").text == HOSTILE
    assert browser.execute_script("return window.hacked") is None
    fetched = (
        "return [window, frames[0]].flatMap(w => w.performance.getEntriesByType('resource').map(x => x.name))"
    )
    assert not [name for name in browser.execute_script(fetched) if name.startswith("http")]


@needs_viser
def test_a_task_is_served_on_the_loopback_and_redrawn_when_it_is_saved(tmp_path):
    scene = tmp_path / "scene.toml"
    scene.write_text("[objects.a]\nposition = [0.5, 0]")
    command = [sys.executable, "-m", "hwm", "view", "blocks/tower-3", "--scene", scene]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            address = re.search(r"http://\S+", server.stdout.readline())[0]
            get = urllib.request.build_opener(urllib.request.ProxyHandler({})).open
            listening = [
                x for x in psutil.Process(server.pid).net_connections() if x.status == psutil.CONN_LISTEN
            ]
            assert {each.laddr.ip for each in listening} == {"127.0.0.1"}
            assert b"the start of seed 0" in get(address).read()
            version = get(f"{address}version").read()
            scene.write_text("[objects.a]\nposition = [0.5, 0")
            assert "refused" in server.stdout.readline()
            assert b"scene.toml:2" in get(address).read() and get(f"{address}version").read() != version
            with pytest.raises(urllib.error.HTTPError, match="403"):
                get(urllib.request.Request(address, headers={"Host": "elsewhere.example"}))
        finally:
            server.send_signal(signal.SIGINT)
    assert server.returncode == 0


@needs_viser
@pytest.mark.parametrize(
    "folder", sorted(Path(__file__).parents[1].glob("*/format*/**/layout.json")), ids=str
)
def test_runs_of_every_release_can_be_viewed(folder, tmp_path):
    assert main(["view", str(folder.parent), "--out", str(tmp_path / "run.html")]) == 0
    assert "<iframe" in (tmp_path / "run.html").read_text()


@needs_viser
def test_another_file_is_never_overwritten(tmp_path):
    (tmp_path / "mine.html").write_text("mine")
    assert main(["view", "blocks/tower-3", "--out", str(tmp_path / "mine.html")]) == 2
    assert (tmp_path / "mine.html").read_text() == "mine"


def test_without_the_extra_view_says_how_to_get_it(monkeypatch, capsys, tmp_path):
    monkeypatch.setattr(page, "is_available", lambda: False)
    assert main(["view", "blocks/tower-3"]) == 2 and '".[view]"' in capsys.readouterr().err
    hwm.run(case(10), out=tmp_path / "run", predictor="sampled")
    assert (
        "view.html" not in (tmp_path / "run/report.html").read_text()
        and not (tmp_path / "run/view.html").exists()
    )


def test_a_refused_start_shows_its_overlap_and_check_draws_it(tmp_path, monkeypatch):
    (exhibit,) = show_of_task(case(1), Settings()).exhibits
    assert set(exhibit.culprits) == {"thing", "place"} and len(exhibit.points)
    assert np.abs(exhibit.points - (0.5, 0.125, 0.02)).max() < 0.03
    monkeypatch.chdir(tmp_path)
    assert main(["check", str(FAILURES / "domain.pddl"), str(FAILURES / "case-1.pddl")]) == 2
    assert len(list(tmp_path.glob("runs/*/refused.png"))) == 1


@pytest.mark.parametrize(("number", "culprit"), [(4, "place"), (7, "roof")])
def test_no_room_shows_a_pose_and_what_it_hits(tmp_path, number, culprit):
    hwm.run(case(number), out=tmp_path / "run", predictor="sampled", invention=False)
    first = next(each for each in read_thoughts(tmp_path / "run") if each.kind == "tried")
    assert culprit in first.culprits and len(first.points) and (first.poses or first.hand)


def test_a_run_keeps_what_was_imagined_believed_and_weighed(tmp_path):
    result = hwm.run("puzzles/toss", out=tmp_path / "run")
    thoughts = read_thoughts(tmp_path / "run")
    assert sum(each.kind == "imagined" and bool(each.hand) for each in thoughts) >= len(result.keyframes)
    assert any(stroke.is_done for each in thoughts for stroke in each.strokes)
    believed = {
        name: pose for each in thoughts if each.kind == "believed" for name, pose in each.poses.items()
    }
    assert believed and all(
        pose is None or np.linalg.norm(pose.position - result.objects[name]["position"]) < 0.02
        for name, pose in believed.items()
    )


def test_a_view_is_chosen_from_which_a_shelf_does_not_hide_the_work(tabletop):
    scene, state = tabletop(
        shelf=("shelf", (0.3, 0.5, 0.2), (0.65, 0, 0.1)), can=("box", (0.04,) * 3, (0.6, 0, 0.04))
    )
    view = ScenePainter(scene).view(state, frame(scene, [state], ["can"], hand=False))
    assert (view.masks == 2).sum() > 500


def test_a_highlight_leaves_a_things_colour(tabletop):
    scene, state = tabletop(crate=("box", (0.2,) * 3, (0.6, 0, 0.1)))
    plain, marked = (
        portrait(scene, state, ["nothing"], culprits).astype(int) for culprits in ((), ["crate"])
    )
    reds = [(each[..., 0] - each[..., 1] > 100).mean() for each in (plain, marked)]
    assert reds[0] == 0 < reds[1] < 0.02


def test_a_task_in_a_file_of_no_name_goes_by_its_own(tmp_path):
    for name, source in {
        "domain.pddl": "domain.pddl",
        "binding.toml": "binding.toml",
        "problem.pddl": "case-10.pddl",
    }.items():
        shutil.copy(FAILURES / source, tmp_path / name)
    assert hwm.load(tmp_path / "domain.pddl", tmp_path / "problem.pddl").name == "case-10"


@pytest.mark.parametrize(
    ("number", "cause"),
    [
        (3, "out of reach, about 4"),
        (4, "wider than the room in place: 70 mm"),
        (5, "too heavy"),
        (6, "wider than the gripper opens"),
        (7, "because of roof"),
        (8, "keep-out-1"),
        (9, "slopes by 29 degrees"),
    ],
)
@pytest.mark.filterwarnings("ignore::hwm.HwmWarning")
def test_the_message_gives_the_true_cause(number, cause):
    assert cause in hwm.imagine(case(number), predictor="sampled", invention=False).failure["message"]
