"""Games with a window, a menu and a player, for each window library."""

import contextlib
import os
import re
import shutil
import signal
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path

import pytest
from conftest import RESTEP, ROOT, Project, as_from_a_terminal, wait_until

pytestmark = pytest.mark.heavy

GAMES = ROOT / "tests/data/games"
ALLOW = "--allow-programs"
LIBRARIES = {"SDL2": "-lSDL2", "SFML": "-lsfml-graphics -lsfml-window -lsfml-system", "GLFW": "-lglfw -lGL"}
# So that one build serves for each planted bug.
EDITS = {
    "? JUMP :": '? (std::getenv("WEAK_JUMP") ? 4 : JUMP) :',
    "  void draw(Window& window) const {": "  void draw(Window& window) const {\n"
    '    if (std::getenv("DAMPS")) hero_->SetLinearVelocity(0.99F * hero_->GetLinearVelocity());',
}


@pytest.fixture(scope="module", params=LIBRARIES)
def cavern(request: pytest.FixtureRequest, tmp_path_factory: pytest.TempPathFactory) -> Path:
    folder = tmp_path_factory.mktemp(request.param)
    source = (GAMES / "cavern.cpp").read_text()
    for old, new in EDITS.items():
        assert old in source
        source = source.replace(old, new)
    (folder / "cavern.cpp").write_text(source)
    libraries = LIBRARIES[request.param].split()
    subprocess.run(["g++", f"-DUSE_{request.param}", f"-I{GAMES}", "cavern.cpp", "-lbox2d", *libraries, "-o", "cavern"], cwd=folder, check=True)
    return folder / "cavern"


@pytest.fixture
def game(project: Project, cavern: Path) -> Project:
    for file in (cavern, GAMES / "cavern.toml", GAMES / "cavern.inputs.csv"):
        shutil.copy(file, project.path)
    return project


@pytest.fixture(scope="module")
def desktop() -> Iterator[dict[str, str]]:
    """Stands in for the player's own display."""
    command = ["Xvfb", "-displayfd", "1", "-nolisten", "unix", "-noreset", "-screen", "0", "1024x768x24"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        assert server.stdout is not None
        yield {"DISPLAY": ":" + server.stdout.readline().strip()}
        server.terminate()


def processes_that_mention(folder: Path) -> list[str]:
    found = []
    for pid in filter(str.isdigit, os.listdir("/proc")):
        with contextlib.suppress(OSError):  # It may end while we look.
            if os.fsencode(folder) in Path(f"/proc/{pid}/environ").read_bytes():
                found.append(Path(f"/proc/{pid}/comm").read_text().strip())
    return found


def without_figures(report: str) -> str:
    return re.sub(r"digest \w+|\d+(\.\d+)?", "N", report).replace("N event,", "N events,")


def test_the_log_wins_both_levels_and_a_weaker_jump_fails_at_the_jump(game: Project) -> None:
    save = game.write("home/.cavern", "2")  # If it were read, the first level would be skipped.
    player = {"HOME": str(save.parent), "DISPLAY": ""}
    game.run("test", "cavern.toml", ALLOW, "--update", env=player)
    report = game.run("test", "cavern.toml", ALLOW, env=player | {"WEAK_JUMP": "1"}, code=1).out
    assert "first difference at frame 119 (1.983 s): hero.vy is 3.667, golden has 8.667" in report
    assert re.search(r"input +hero: .*4.*golden has .*9", report)
    assert os.listdir(save.parent) == [".cavern"] and save.read_text() == "2"


@pytest.mark.parametrize("cavern", ["SDL2"], indirect=True)
def test_a_game_that_damps_at_each_picture_depends_on_fps(game: Project) -> None:
    def height(fps: int, **env: str) -> float:
        game.run("run", "cavern.toml", ALLOW, "--frames", 150, "--set", f"program.fps={fps}", "--probes", "a.csv", env=env)
        return max(float(line.split(",")[2]) for line in game.read("a.csv").splitlines()[1:])

    game.write("cavern.toml", game.read("cavern.toml") + '[probes]\nheight = "hero.y"\n')
    assert height(144) == pytest.approx(height(60), abs=0.001)
    assert height(144, DAMPS="1") < height(60, DAMPS="1") - 0.2


def test_a_play_becomes_a_test(game: Project, desktop: dict[str, str]) -> None:
    environment = game.environment(desktop)
    command = [str(RESTEP), "record", "--test", "tests/a.toml", "--frames", "90", "--", "./cavern"]
    with subprocess.Popen(command, cwd=game.path, env=environment, stdout=subprocess.PIPE, text=True) as recording:
        # The same keys again and again, since the game may be slow to start.
        keys = "mousemove 300 345 click 1 keydown Return keydown Right keydown space sleep 0.1 keyup Return keyup space key x keyup Right"
        deadline = time.monotonic() + 60
        while recording.poll() is None and not (game.path / "tests/a.toml").exists() and time.monotonic() < deadline:
            subprocess.run(["xdotool", *keys.split(), "sleep", "0.1"], env=environment, check=True)
        report = recording.communicate(timeout=60)[0]
    assert recording.returncode == 0, report
    assert game.read("tests/a.inputs.csv").startswith("time,key_return,key_right,key_space,key_x,mouse_left,mouse_x,mouse_y\n")
    sample = re.search(r"^\$ restep record --test .*?\n(.*?)^```", (ROOT / "docs/games.md").read_text(), re.MULTILINE | re.DOTALL)
    assert sample and without_figures(report).replace("cavern", "jumper") == without_figures(sample[1]).replace("level_N", "a")
    line = re.search(r'names\.NAME = "abs\(it\.mass - 57\.6\) < 0\.1"', report)
    assert line, report
    game.edit("tests/a.toml", "[program]\n", f"[program]\n{line[0].replace('NAME', 'hero')}\n")
    game.write("tests/a.toml", game.read("tests/a.toml") + '[[expect]]\neventually = "hero.x > 0.1 && hero.y > 1"\n')
    game.run("test", "tests", ALLOW, "--check", "expect", env={"DISPLAY": ""})


@pytest.mark.parametrize("cavern", ["GLFW"], indirect=True)
@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_no_display_is_left_behind(game: Project, ending: signal.Signals) -> None:
    temporary = game.path / "tmp"
    temporary.mkdir()
    game.write("a.toml", 'inputs = [{ time = 1, go = 1 }]\n[program]\ncommand = ["./cavern"]\n[input.go]\nkey = "Return"\n')
    environment = game.environment({"TMPDIR": str(temporary)})
    with subprocess.Popen([RESTEP, "test", "a.toml", ALLOW], cwd=game.path, env=environment, preexec_fn=as_from_a_terminal) as process:
        wait_until(lambda: "Xvfb" in processes_that_mention(temporary))
        process.send_signal(ending)
    wait_until(lambda: not processes_that_mention(temporary) and not os.listdir(temporary))


@pytest.mark.parametrize("cavern", ["GLFW"], indirect=True)
def test_with_no_xvfb_it_says_what_to_install(game: Project) -> None:
    assert "install xvfb" in game.run("run", "cavern.toml", ALLOW, env={"PATH": "/nowhere"}, code=2).err
