"""How fast a game with a window is played back, and in how much memory."""

import json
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
LATE_SEARCH = """[program.names]
hero = "it.mass > 40"
[explore]
follow = "hero"
from = 600
[[expect]]
always = "hero.x > -12"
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


def search_figures(*options: str) -> tuple[float, int]:
    """Seconds, and the frames of the budget that it used."""
    taken = elapsed(RESTEP, "explore", "cavern.toml", "--allow-programs", "-j", "2", "--json", "found.json", *options)
    return taken, json.loads(Path("found.json").read_text())["frames"]


def search() -> Iterator[bool]:
    """The cavern's own search, against plain runs of its log."""
    for name in ("cavern.toml", "cavern.inputs.csv"):
        shutil.copy(GAMES / name, name)
    write_long_play()
    build("SDL2")
    taken, frames = search_figures()
    yield report(taken < 60, f"search the cavern for {frames:,} frames on two cores, {taken:.0f} s (under 60)")

    run: list[str | Path] = [RESTEP, "run", "game.toml", "--allow-programs"]
    minute, longer = best_of(3, partial(elapsed, *run), partial(elapsed, *run, "--frames", "300s"))
    rate, plain = frames / taken / 2, 3600 / minute
    yield report(rate >= 0.6 * plain, f"{rate:,.0f} new frames a second on each core, against {plain:,.0f} in a minute's run (60% or more)")
    yield report(None, f"without its start, a run makes {14_400 / (longer - minute):,.0f} frames a second")

    # Two frames are left to search, so each try is a checkpoint, which is ten seconds into the play, and those frames.
    Path("cavern.toml").write_text(SCENE.replace('"60s"', "602") + LATE_SEARCH)
    (short, few), (long, many) = search_figures("--budget", "200"), search_figures("--budget", "2200")
    yield report(None, f"going back to a checkpoint takes {(long - short) * 2 / ((many - few) / 2) * 1000:.1f} ms of one core")
