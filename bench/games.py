"""How fast a game with a window is played back, and in how much memory."""

import shutil
import subprocess
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from measuring import BENCH, RESTEP, best_of, elapsed, peak_mebibytes, report, report_ratio

GAMES = BENCH.parent / "tests/data/games"
LIBRARIES = {"SDL2": "-lSDL2", "SFML": "-lsfml-graphics -lsfml-window -lsfml-system", "GLFW": "-lglfw -lGL"}
SCENE = """frames = "60s"
inputs = "play.csv"
[program]
command = ["./cavern"]
[input]
start.key = "Return"
move.keys = { Left = -1, Right = 1 }
jump.key = "Space"
"""


def build(library: str) -> None:
    flags = LIBRARIES[library].split()
    subprocess.run(["g++", "-O2", f"-DUSE_{library}", GAMES / "cavern.cpp", "-lbox2d", *flags, "-o", "cavern"], check=True)


def write_long_play() -> None:
    """The hero runs to and fro and jumps, for ten minutes, and never reaches the pit."""
    rows = (f"{half / 2},{int(half == 1)},{half % 2 * 2 - 1},{int(half % 3 == 0)}\n" for half in range(1, 1210))
    Path("play.csv").write_text("time,start,move,jump\n" + "".join(rows))
    Path("game.toml").write_text(SCENE)


def measure() -> Iterator[bool]:
    write_long_play()
    run: list[str | Path] = [RESTEP, "run", "game.toml", "--allow-programs"]
    test: list[str | Path] = [RESTEP, "test", "game.toml", "--allow-programs"]
    for library in LIBRARIES:
        build(library)
        elapsed(*test, "--update")
        ran, tested = best_of(3, partial(elapsed, *run), partial(elapsed, *test))
        yield report(60 / ran >= 50, f"run a minute of play with {library}, {60 / ran:.0f} times real time (50 or more)")
        yield report(60 / tested >= 25, f"test it, {60 / tested:.0f} times real time (25 or more)")
    short, long = (peak_mebibytes(*run, "--frames", length, "-o", "a.trace") for length in ("60s", "600s"))
    yield report_ratio(long / short, 1.05, f"ten minutes of play, {long:.1f} MiB against one minute's {short:.1f} MiB")


def search() -> Iterator[bool]:
    """The cavern's own search, against plain runs of its log."""
    for name in ("cavern.toml", "cavern.inputs.csv"):
        shutil.copy(GAMES / name, name)
    build("SDL2")
    explore: list[str | Path] = [RESTEP, "explore", "cavern.toml", "--allow-programs", "-j", "2"]
    taken = elapsed(*explore)
    yield report(taken < 60, f"search the cavern for 150,000 frames on two cores, {taken:.0f} s (under 60)")
    write_long_play()
    run: list[str | Path] = [RESTEP, "run", "game.toml", "--allow-programs"]
    rate, plain = 150_000 / taken / 2, 3600 / best_of(3, partial(elapsed, *run))[0]
    yield report(rate >= 0.6 * plain, f"{rate:,.0f} new frames a second on each core, against a run's {plain:,.0f} (60% or more)")
