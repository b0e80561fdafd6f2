"""A table of planted bugs. Each row is a bug, and each column a way to get a verdict. No cell may pass.

A column is a function that is given the project, the sound scene and the scene to judge, and returns restep's exit code.
Its control judges the sound scene, and must pass.
"""

from collections.abc import Callable

import pytest
from conftest import RESTEP, ROOT, Project

SCENE = """
frames = 120
stop_when = "{stop}"
vars = {{ score = 0, trap = 0 }}
body = [
  {{ name = "ground", type = "static", shape = "plane" }},
  {{ name = "ball", position = [0, 3], shape = "circle", radius = 0.5 }},
  {{ name = "lift", type = "kinematic", position = [9, 5], shape = "box", size = [1, 1] }},
  {{ name = "gate", type = "static", position = [0, 1.5], shape = "box", size = [2, 0.1], sensor = true, layer = "gates" }},
]
action = [
  {{ at = 53, do = "set", target = "lift", values = {{ position = [9, 5] }} }},
  {{ at = 54, do = "set", target = "lift", values = {{ position = [9.0, 5] }} }},
  {{ at = 70, do = "assign", values = {{ score = 10 }} }},
  {{ at = 116, do = "assign", values = {{ trap = 0 }} }},
  {{ at = 117, do = "assign", values = {{ trap = 0.0 }} }},
]
layers = {{ names = ["default", "gates"], ignore = [] }}
"""
EXPECTATIONS = """
expect = [
  { always = "lift.x == 9" },
  { that = "score == 10", at = 100 },
  { event = "sensor_begin", a = "gate", count = 1 },
  { never = "trap > 0" },
]
"""
OTHER = 'frames = 2\nbody = [{ mass = 1 }]\nexpect = [{ that = "frame == 2" }]'  # So that each shard has a scene.
TOLERANCE = "golden.tolerance = { position = 0.01, event_frames = 1 }\n"

BUGS = {
    "a body moves for one frame": ("position = [9, 5] } }", "position = [59, 5] } }"),
    "a probe changes": ("score = 10 }", "score = -999 }"),
    "an event vanishes": ("ignore = []", 'ignore = [["default", "gates"]]'),
    "the run ends early": ('stop_when = "', 'stop_when = "frame == 90 || '),
    "a forbidden thing happens late": ("values = { trap = 0 }", "values = { trap = 1 }"),
}
STOPS = {"to the end": "frame < 0", "with stop_when": "frame == 119"}

Column = Callable[[Project, str, str], int]


def code_of(project: Project, command: str) -> int:
    return project.run(*command.split(), code=None).code


def by_expectations(*commands: str) -> Column:
    """The last command gives the verdict."""

    def judge(project: Project, _sound: str, scene: str) -> int:
        project.write("scenes/a.toml", scene + EXPECTATIONS)
        project.write("scenes/other.toml", OTHER)
        return [code_of(project, command) for command in commands][-1]

    return judge


def by_golden(extra: str, *commands: str) -> Column:
    """The scene has no expectations, so that only the golden can tell."""

    def judge(project: Project, sound: str, scene: str) -> int:
        project.write("scenes/a.toml", sound + extra)
        project.write("scenes/other.toml", OTHER)
        project.run("test", "--update")
        project.write("scenes/a.toml", "# Edited.\n" + scene + extra)
        return [code_of(project, command) for command in commands][-1]

    return judge


PLAYER = """
include = "_level.toml"
input.move.values = [0, 1]
vars.passed = 0
character = [{ name = "hero", position = [4, 0.92] }]
action = [
  { from = 0, do = "walk", target = "hero", value = "move" },
  { on = { event = "sensor_begin", a = "gate" }, do = "assign", values = { passed = 1 } },
]
explore = { budget = 300, goal = { score = "score == 10", gate = "passed", late = "frame > 110" } }
expect = [{ always = "lift.x == 9" }, { never = "trap > 0" }]
"""


def by_search(command: str) -> Column:
    """A search can't judge `that` or a least count, so named goals stand for them."""

    def judge(project: Project, _sound: str, scene: str) -> int:
        project.write("scenes/_level.toml", scene)
        project.write("scenes/a.toml", PLAYER)
        return code_of(project, command)

    return judge


def shards_of(command: str) -> list[str]:
    return [*(f"{command} --shard {index}/2 --json {index}.json" for index in (1, 2)), "merge 1.json 2.json"]


def by_git(project: Project, sound: str, scene: str) -> int:
    """The author has recorded the golden again, and the reviewer must be told."""
    git = "git -c user.name=a -c user.email=a@example.com"
    project.write("scenes/a.toml", sound)
    assert project.shell(f"restep test --update; git init -q; git add -A; {git} commit -qm first").returncode == 0
    project.write("scenes/a.toml", "# Edited.\n" + scene)
    return project.shell("rm golden/a.trace; restep test --update || true; restep diff --against HEAD").returncode


def by_controller(command: str) -> Column:
    def judge(project: Project, sound: str, scene: str) -> int:
        project.write("idle", "#!/bin/sh\nexec sed -un '/\"done\":false/s/.*/{}/p'\n").chmod(0o755)
        return by_expectations(command + " --controller ./idle")(project, sound, "input.push.range = [0, 1]" + scene)

    return judge


CASES = "test.vary.seed = [1, 2]\n"
SWEEP = "sweep scenes/a.toml --vary solver.velocity_iterations=4,8 --runs 1"
COLUMNS = {
    "run": by_expectations("run scenes/a.toml"),
    "run with outputs": by_expectations("run scenes/a.toml -o a.csv --every 50"),
    "resume": by_expectations("run scenes/a.toml --snapshot a.snapshot --snapshot-at 60", "resume a.snapshot"),
    "batch": by_expectations("batch scenes/a.toml --seeds 1..2"),
    "batch again": by_expectations(*["batch scenes/a.toml --seeds 1..2 -o out/{seed}.csv"] * 2),
    "batch in shards": by_expectations("batch scenes/a.toml --seeds 1..2 --shard 2/2"),
    "sweep": by_expectations(SWEEP),
    "sweep in shards": by_expectations(*shards_of(SWEEP)),
    "test expect": by_expectations("test --check expect -q"),
    "test expect in shards": by_expectations(*shards_of("test --check expect")),
    "test expect, then --failed": by_expectations("test --check expect", "test --check determinism", "test --failed --check determinism"),
    "test --update": by_expectations("test --update --check golden"),
    "test": by_golden("", "test"),
    "test with a tolerance": by_golden(TOLERANCE, "test"),
    "test with a tolerance for events": by_golden("golden.tolerance.event_frames = 1\n", "test"),
    "test in shards": by_golden("", *shards_of("test")),
    "test in shards with a tolerance": by_golden(TOLERANCE, *shards_of("test")),
    "test, then --failed": by_golden("", "test", "test --check determinism", "test --failed --check determinism"),
    "test with a tolerance, then --failed": by_golden(TOLERANCE, "test", "test --failed"),
    "test cases": by_golden(CASES, "test"),
    "test cases in shards": by_golden(CASES + TOLERANCE, *shards_of("test")),
    "test cases, then --failed": by_golden(CASES, "test", "test --failed --check determinism"),
    "sweep with an objective": by_expectations("sweep scenes/a.toml --vary seed=1,2 --maximize score"),
    "run with a controller": by_controller("run scenes/a.toml"),
    "batch with a controller": by_controller("batch scenes/a.toml --seeds 1..2 -j 1 -o all.npz"),
    "diff --against": by_git,
    "explore": by_search("explore scenes/a.toml -j 1"),
    "explore from a later frame": by_search("explore scenes/a.toml -j 1 --set explore.from=60"),
    "test explore": by_search("test --check explore"),
    "diff": by_golden("", "diff golden/a.trace scenes/a.toml"),
    "diff with a tolerance": by_golden("", "diff golden/a.trace scenes/a.toml --tolerance position=0.01 --tolerance probe=0"),
}


@pytest.mark.parametrize("stop", STOPS)
@pytest.mark.parametrize("column", COLUMNS)
@pytest.mark.parametrize("bug", ["control", *BUGS])
def test_a_planted_bug_never_passes(project: Project, bug: str, column: str, stop: str) -> None:
    sound = SCENE.format(stop=STOPS[stop])
    if bug == "control":
        assert COLUMNS[column](project, sound, sound) == 0
    else:
        old, new = BUGS[bug]
        assert sound.count(old) == 1
        assert COLUMNS[column](project, sound, sound.replace(old, new)) == 1


# A program's bugs are in tests/programs/planted.cpp. The scene stays the same, and its launcher reads the bug from a file.
PROGRAM_BUGS = ["move", "event", "end", "late"]
PROGRAM_EXPECTATIONS = """
frames = 120
expect = [{ always = "lift.x == 9" }, { event = "spawn", a = "coin", count = 1 }, { never = "lift.y < 0" }]
"""
PROGRAM_COLUMNS = {
    "run": (PROGRAM_EXPECTATIONS, "run scenes/a.toml"),
    "test expect": (PROGRAM_EXPECTATIONS, "test --check expect"),
    "test --update": (PROGRAM_EXPECTATIONS, "test --update --check golden"),
    "test": ("", "test --check golden"),
    "test with a tolerance": (TOLERANCE, "test --check golden"),
    "diff": ("", "diff golden/a.trace scenes/a.toml"),
    "diff with a tolerance": ("", "diff golden/a.trace scenes/a.toml --tolerance position=0.01"),
}


@pytest.mark.parametrize("table", ["false", "true"])
@pytest.mark.parametrize("column", PROGRAM_COLUMNS)
def test_a_bug_planted_in_a_program_never_passes(project: Project, column: str, table: str) -> None:
    keys, command = PROGRAM_COLUMNS[column]
    launch = f"exec {RESTEP.parent}/programs/planted $(cat ../bug) {'table' if table == 'true' else ''}"
    project.write("scenes/a.toml", f'{keys}program = {{ command = ["sh", "-c", "{launch}"], table = {table} }}')
    project.write("bug", "none")
    project.run("test", "--update", "--allow-programs")
    codes = {}
    for bug in ["none", *PROGRAM_BUGS]:
        project.write("bug", bug)
        codes[bug] = code_of(project, command + " --allow-programs")
    assert codes == {"none": 0} | dict.fromkeys(PROGRAM_BUGS, 1)


LEVEL = f"""
include = "{ROOT}/tests/data/explore/_pad.toml"
frames = "10s"
params = {{ depth = 1, coin = 2, shelf = 1.5, press = 2.6 }}
character = [{{ name = "hero", position = [0, 0.92] }}]
body = [
  {{ type = "static", shape = "polyline", points = [[-3, 9], [-3, 0], [2, 0], [2, "-depth"], [3, "-depth"], [3, 0], [6, 0], [6, 9]] }},
  {{ name = "coin", template = "solid", sensor = true, size = [0.3, 0.3], position = [1, "coin"] }},
  {{ template = "solid", size = [1, 0.1], one_way = true, position = [-2.5, "shelf"] }},
  {{ name = "press", type = "kinematic", shape = "box", size = [2, 1], position = [5, 4] }},
]
action = [{{ from = 0, do = "move_to", target = "press", position = [5, "max(4 - t / 2, press)"] }}]
"""
# Each new answer of the search: what to ask, and the bug that it must find.
QUESTIONS = {
    "never_stuck": ('explore = { goal = "hero.x < -1", never_stuck = true }', "depth=4"),
    "never_stuck with stop_when": ('stop_when = "hero.x < -1"\nexplore.never_stuck = true', "depth=4"),
    "visit": ('explore.visit = "coin"', "coin=8"),
    "named goals": ('explore.goal = { left = "hero.x < -1", shelf = "hero.grounded && hero.x < -2 && hero.y > 2" }', "shelf=4"),
    "crushed": ('explore.budget = 1\nexpect = [{ never = "hero.crushed" }]', "press=0.6"),
}


@pytest.mark.parametrize("command", ["explore", "test --check explore"])
@pytest.mark.parametrize("question", QUESTIONS)
def test_a_bug_planted_in_a_level_never_passes(project: Project, question: str, command: str) -> None:
    keys, bug = QUESTIONS[question]
    project.write("a.toml", LEVEL + keys)
    assert code_of(project, f"{command} a.toml --set explore.budget=12000") == 0
    assert code_of(project, f"{command} a.toml --set explore.budget=12000 --set params.{bug}") == 1
