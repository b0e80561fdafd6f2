"""Measures restep against plain Box2D, Rapier and itself. `./dev bench [NAME...]` builds all that it needs.

Exits with 1 if a figure misses its target. docs/performance.md has the method.
"""

import json
import os
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
import tomllib
from collections.abc import Callable, Iterator
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any

import daily
import games
import growth
import outputs
from measuring import BENCH, RESTEP, best_of, elapsed, instructions, output_of, peak_mebibytes, report, report_ratio, seconds

ROUNDS = 5
LEVELS = BENCH.parent / "tests/data/explore"
# The most that `run` may cost, in runs of the plain program.
RUN_TARGETS = {
    "pyramid": 1.03,
    "many_pyramids": 1.03,
    "tumbler": 1.03,
    "joint_grid": 1.03,
    "rain": None,
    "bullets": 0.9,
    "sleeping": 1.1,
}

Results = Iterator[bool]


def scene(load: str) -> Path:
    return BENCH / "scenes" / f"{load}.toml"


def size_and_frames(load: str) -> tuple[str, str]:
    settings = tomllib.loads(scene(load).read_text())
    return str(settings["params"]["size"]), str(settings["frames"])


def plain_seconds(load: str) -> float:
    return seconds(RESTEP.with_name("plain_box2d"), load, *size_and_frames(load))


def state_costs(load: str, *settings: str) -> Any:
    return json.loads(output_of(RESTEP.with_name("bench_state"), scene(load), *settings))


def run() -> Results:
    for load, most in RUN_TARGETS.items():
        ours, plain = best_of(ROUNDS, partial(seconds, RESTEP, "run", scene(load)), partial(plain_seconds, load))
        yield report_ratio(ours / plain, most, f"run {load}, {ours:.3f} s against {plain:.3f} s")


def checks() -> Results:
    for load in ("pyramid", "tumbler"):
        test = partial(seconds, RESTEP, "test", scene(load), "-j", "1", "--golden", "golden")
        test("--update")
        default, rollback, plain = best_of(
            ROUNDS, test, partial(test, "--check", "rollback"), partial(plain_seconds, load)
        )
        yield report_ratio(default / plain, 2.3, f"test {load}, {default:.2f} s against {plain:.2f} s")
        yield report_ratio(rollback / plain, 5, f"rollback {load}, {rollback:.2f} s against {plain:.2f} s")


def frame() -> Results:
    game: list[str | Path] = [RESTEP, "run", BENCH.parent / "scenes/games/platformer.toml"]
    count = (instructions(*game) - instructions(*game, "--frames", "0")) / 1080
    yield report(count <= 33_000, f"a frame of the platformer, {count:,.0f} instructions (at most 33,000)")


def overlap() -> Results:
    test = partial(elapsed, RESTEP, "test", scene("tumbler"), "-j", "2", "--golden", "golden")
    test("--update")
    tested, alone = best_of(ROUNDS, test, partial(elapsed, RESTEP, "run", scene("tumbler")))
    yield report_ratio(tested / alone, 1.25, f"test the tumbler on two cores, {tested:.2f} s against a run's {alone:.2f} s")


def search(level: str, *settings: str) -> Any:
    options = [word for setting in settings for word in ("--set", setting)]
    command: list[str | Path] = [RESTEP, "explore", LEVELS / f"{level}.toml", "--json", "-", *options]
    return json.loads(subprocess.run(command, check=False, capture_output=True, text=True).stdout)


def random_play(level: str, goal: str, seeds: int) -> str:
    """Whether whole runs with random inputs ever reach the goal."""
    Path("luck.toml").write_text(f'include = "{LEVELS / level}.toml"\ninputs = "random"\nexpect = [{{ never = "{goal}" }}]')
    done = subprocess.run([RESTEP, "batch", "luck.toml", "--seeds", f"1..{seeds}"], check=False, capture_output=True)
    return {0: "never gets there", 1: "gets there"}[done.returncode]


def answers() -> Results:
    """Each level must end as its first line says, on ten seeds."""
    cases = {
        ("coins",): (False, 0),
        ("ferry",): (True, 0),
        ("long_way_back",): (True, 0),
        ("pit",): (False, 1),
        ("pit", "params.depth=2"): (True, 0),
        ("drop_before_the_key",): (False, 1),
        ("drop_before_the_key", "params.cliff=2"): (True, 0),
    }
    for case, wanted in cases.items():
        runs = [search(*case, f"seed={seed}") for seed in range(10)]
        right = sum((run["passed"], len(run["soft_locks"])) == wanted and not run["undecided"] for run in runs)
        yield report(right == 10, f"{' '.join(case)}, the right answer on {right} seeds of 10")


def explore() -> Results:
    # The targets are 1.5 times what a search that ignores time needs.
    for level, most, goal in (("tower", 206_000, "hero.grounded && hero.y > 29"), ("key_and_door", 130_000, "hero.x > 58")):
        median = statistics.median(search(level, f"seed={seed}")["frames"] for seed in range(10))
        luck = random_play(level, goal, 278)
        yield report(median <= most, f"{level}, a median of {median:,.0f} frames (at most {most:,}); in 2,000,000, random play {luck}")
    landings = [search("lander", f"seed={seed}")["goal_reached"] for seed in range(10)]
    yield report(all(landings), f"the lander lands on {sum(landings)} seeds of 10")
    room = partial(elapsed, RESTEP, "explore", LEVELS / "sealed_room.toml", "--budget", "500000", "-j")
    one, two = best_of(3, partial(room, "1"), partial(room, "2"))
    yield report(one / two >= 1.7, f"{500_000 / one:,.0f} frames a second, and {one / two:.2f} times that on two cores (1.7 or more)")


def watch() -> Results:
    text = 'frames = 30\nbody = [{ shape = "circle", radius = 1 }]\n'
    Path("scenes").mkdir()
    for i in range(2000):
        Path(f"scenes/{i}.toml").write_text(text)
    with subprocess.Popen([RESTEP, "test", "--watch", "--check", "determinism"], stdout=subprocess.PIPE, text=True) as watching:
        assert watching.stdout is not None
        waits = []
        for _ in range(6):
            began = time.perf_counter()
            next(line for line in watching.stdout if "watching" in line)
            waits.append(time.perf_counter() - began)
            Path("saved").write_text(text)
            Path("saved").rename("scenes/7.toml")
        watching.terminate()
    yield report(max(waits[1:]) < 0.3, f"from saving one of 2,000 scenes to its result, {max(waits[1:]):.2f} s at worst (under 0.3)")


def gallery() -> Results:
    """RESTEP_RELEASED names a built checkout of the last release. Both programs test its gallery."""
    released = os.environ.get("RESTEP_RELEASED")
    if released is None:
        yield report(None, f"test the gallery, {seconds(RESTEP, 'test', BENCH.parent / 'scenes'):.2f} s; set RESTEP_RELEASED to compare")
        return
    # An expectation's meaning may have been corrected since.
    arguments: list[str | Path] = ["test", Path(released) / "scenes", "--check", "golden,determinism,continuation"]
    tests = (partial(seconds, program, *arguments) for program in (RESTEP, Path(released) / "build/restep"))
    ours, before = best_of(3 * ROUNDS, *tests)
    yield report_ratio(ours / before, 1.1, f"test the last release's gallery, {ours:.2f} s against its own {before:.2f} s")


def viewer() -> Results:
    Path("pile.toml").write_text(outputs.PILE)
    output_of(RESTEP, "run", "pile.toml", "--frames", "600", "-o", "pile.html")
    rate = float(output_of("node", BENCH / "viewer.js", Path("pile.html").resolve()))
    yield report(rate >= 30, f"a page of 1,000 bodies plays at {rate:.0f} frames a second (30 or more)")


def state() -> Results:
    for pyramids in (18, 182):
        costs = state_costs("many_pyramids", f"params.size={pyramids}", "frames=60")
        for verb, most in (("save", 0.5), ("restore", 1.5)):
            taken, step = costs[f"{verb}_ms"], costs["step_ms"]
            text = f"{verb} {costs['bodies']} bodies, {taken:.2f} ms against a step's {step:.2f} ms"
            yield report_ratio(taken / step, most, text)


def start() -> Results:
    def mean_milliseconds(*command: str | Path) -> float:
        return sum(seconds(*command) for _ in range(100)) * 10

    Path("one.toml").write_text('frames = 1\nbody = [{ shape = "circle", radius = 1 }]\n')
    ours, empty = best_of(
        ROUNDS,
        partial(mean_milliseconds, RESTEP, "run", "one.toml"),
        partial(mean_milliseconds, RESTEP.with_name("bench_empty")),
    )
    yield report_ratio(ours / empty, 5, f"one body for one frame, {ours:.2f} ms against an empty {empty:.2f} ms")


def loading() -> Results:
    def command(count: int) -> list[str | Path]:
        """Each body is written out, as an editor would export it."""
        table = '[[body]]\nname = "box_{}"\nposition = [{}, {}]\nshape = "box"\nsize = [1, 1]\n'
        path = Path(f"{count}.toml")
        path.write_text("frames = 0\n" + "".join(table.format(i, i % 300 * 2, i // 300 * 2) for i in range(count)))
        return [RESTEP, "run", path]

    few, many = command(10_000), command(100_000)
    short, long = best_of(ROUNDS, partial(seconds, *few), partial(seconds, *many))
    yield report_ratio(long / short, 12, f"load 100,000 bodies, {long:.3f} s against 10,000 in {short:.3f} s")
    small, large = peak_mebibytes(*few), peak_mebibytes(*many)
    yield report_ratio(large / small, 12, f"their peak memory, {large:.0f} MiB against {small:.0f} MiB")


def sensors() -> Results:
    for load in ("sensors", "queries"):
        rows = partial(seconds, RESTEP, "run", scene(load), "--set")
        few, many = best_of(ROUNDS, partial(rows, "params.size=10"), partial(rows, "params.size=100"))
        yield report_ratio(many / few, 13, f"{load} among 5,000 bodies, {many:.3f} s against 500 in {few:.3f} s")
        few, many = (instructions(RESTEP, "run", scene(load), "--set", f"params.size={size}") for size in (10, 100))
        yield report_ratio(many / few, 13, "the same in instructions")


def inputs() -> Results:
    """Every input changes in every row, as the axes of a game pad do."""
    hour = 3600 * 60
    for name, rows in (("hour", hour), ("second", 60)):
        lines = (f"{i},{i % 2},{i % 3 - 1},{i % 997 / 997},{i % 991 / 991}\n" for i in range(rows))
        Path(f"{name}.csv").write_text("frame,jump,move,throttle,aim\n" + "".join(lines))
    Path("pad.toml").write_text(
        "input = { jump.values = [0, 1], move.values = [0, -1, 1], throttle.range = [0, 1], aim.range = [0, 1] }\n"
        'body = [{ name = "puck", mass = 1, gravity_scale = 0, linear_damping = 9 }]\n'
        'action = [{ from = 0, do = "force", target = "puck", value = ["move * throttle", "(jump - 0.5) * aim"] }]\n'
    )
    runs = [
        partial(seconds, RESTEP, "run", "pad.toml", "--inputs", f"{name}.csv", "--frames", str(frames))
        for name in ("hour", "second")
        for frames in (0, hour)
    ]
    long_load, long_run, short_load, short_run = best_of(3 * ROUNDS, *runs)
    yield report(long_load < 1, f"load a log of an hour, {long_load:.3f} s (target: under 1)")
    long, short = ((run - load) / hour * 1e6 for run, load in ((long_run, long_load), (short_run, short_load)))
    yield report_ratio(long / short, 1.15, f"a frame with that log, {long:.2f} µs against {short:.2f} µs with a second's")


def record() -> Results:
    game = RESTEP.with_name("pile_game")
    traced: list[str | Path] = [RESTEP, "record", "-o", "a.trace", "--", game]
    ours, alone = best_of(ROUNDS, partial(elapsed, *traced, "1000", "600"), partial(elapsed, game, "1000", "600"))
    yield report_ratio(ours / alone, 1.15, f"record a pile of 1,000 bodies, {ours:.2f} s against {alone:.2f} s alone")
    short, long = (peak_mebibytes(*traced, "20", frames) for frames in ("10000", "100000"))
    yield report_ratio(long / short, 1.1, f"ten times the frames, {long:.1f} MiB against {short:.1f} MiB")
    output_of(RESTEP, "record", "-o", "a.toml", "--", game, "20", "36000")
    size = sum(Path(name).stat().st_size for name in ("a.toml", "a.inputs.csv")) / 1e6
    yield report(size < 5, f"ten minutes with a force at every frame, as a scene and log: {size:.2f} MB (under 5)")


def suites() -> Results:
    peaks: dict[int, float] = {}

    def suite_time(count: int, jobs: int) -> float:
        began = time.perf_counter()
        peaks[count] = peak_mebibytes(RESTEP, "test", f"{count}/scenes", "-j", str(jobs))
        return time.perf_counter() - began

    short = re.sub(r"frames = \d+", "frames = 60", scene("pyramid").read_text())
    Path("model.toml").write_text(re.sub(r"size = \d+", "size = 4", short))
    output_of(RESTEP, "test", "model.toml", "--update")
    files = {"model.toml": "scenes", "golden/model.trace": "golden", "golden/model.txt": "golden"}
    for count, (source, folder) in product((200, 2000), files.items()):
        Path(f"{count}/{folder}").mkdir(parents=True, exist_ok=True)
        for i in range(count):
            shutil.copy(source, f"{count}/{folder}/{i}{Path(source).suffix}")
    one, two = best_of(3, partial(suite_time, 200, 1), partial(suite_time, 200, 2))
    yield report(one / two >= 1.8, f"200 scenes, {two:.2f} s at -j 2: {one / two:.2f} times -j 1's speed (1.8 or more)")
    large = suite_time(2000, 2)
    yield report_ratio(large / two, 11, f"2,000 scenes, {large:.1f} s against 200")
    small, big = peaks[200], peaks[2000]
    yield report_ratio(big / small, 1.25, f"their largest process, {big:.1f} MiB against {small:.1f} MiB")


def baseline() -> Results:
    command: list[str | Path] = [RESTEP, "bench", scene("pyramid"), "--set", "params.size=12"]

    def exit_code(*settings: str) -> int:
        against = ["--baseline", "base.json", "--max-regression", "10", *(f"--set={text}" for text in settings)]
        return subprocess.run([*command, *against], stdout=subprocess.DEVNULL, check=False).returncode

    output_of(*command, "--json", "base.json")
    passes = [exit_code() for _ in range(20)].count(0)
    yield report(passes == 20, f"an unchanged scene passes its baseline at 10%, {passes} times out of 20")
    failures = [exit_code("solver.velocity_iterations=16", "solver.position_iterations=6") for _ in range(5)].count(1)
    yield report(failures == 5, f"with its iterations doubled it fails, {failures} times out of 5")


def rapier() -> Results:
    for load in ("pyramid", "joint_grid"):
        # Node would start with unoptimised WebAssembly.
        node = partial(output_of, "node", "--no-liftoff")
        theirs = json.loads(node(BENCH / "rapier.js", load, size_and_frames(load)[0], "120"))
        for name, costs in (("restep", state_costs(load, "frames=120")), (f"Rapier {theirs['version']}", theirs)):
            times = ", ".join(f"{verb} {costs[f'{verb}_ms']:.2f} ms" for verb in ("step", "save", "restore"))
            yield report(None, f"{load} on {name}: {times}, {costs['bytes'] / 1000:.0f} kB")


GROUPS: dict[str, Callable[[], Results]] = {
    group.__name__: group
    for group in (run, frame, checks, overlap, state, start, loading, sensors, inputs, record)
    + (explore, answers, suites, gallery, watch, viewer, baseline, rapier)
    + (daily.cases, daily.instances, daily.review, daily.controller, daily.batch_memory)
} | {"outputs": outputs.measure, "growth": growth.measure, "games": games.measure, "game_search": games.search}


def main(names: list[str]) -> int:
    if unknown := [name for name in names if name not in GROUPS]:
        print(f"there is no benchmark `{unknown[0]}`; there are {', '.join(GROUPS)}", file=sys.stderr)
        return 2
    results: list[bool] = []
    for name in names or GROUPS:
        print(name, flush=True)
        with tempfile.TemporaryDirectory() as folder:
            os.chdir(folder)
            results += GROUPS[name]()
            os.chdir(BENCH)
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
