"""`restep explore`."""

import os
import shutil
import signal
import subprocess
import time

import pytest
from conftest import BALL, RESTEP, ROOT, SANITIZED, Project, as_from_a_terminal
from rooms import closed_room

# A hero that jumps 2.5 m high, in a pit whose right wall is `wall` high.
PIT = """include = ["_pad.toml"]
frames = "20s"
params.wall = 2
explore = { budget = 20000 }
character = [{ name = "hero", position = [0, 0.92] }]
body = [{ type = "static", shape = "polyline", points = [[-3, 9], [-3, 0], [3, 0], [3, "wall"], [9, "wall"], [9, 9]] }]
"""


@pytest.fixture
def pit(project: Project) -> Project:
    shutil.copy(ROOT / "tests/data/explore/_pad.toml", project.path)
    project.write("goal.toml", PIT.replace("budget", 'goal = "hero.x > 6", budget'))
    project.write("leak.toml", PIT + 'expect = [{ name = "stays in", always = "hero.x < 6" }]')
    return project


def test_the_way_to_the_goal_replays(pit: Project) -> None:
    assert pit.run("explore", "goal.toml", "-o", "way.csv", "-o", "way.toml", "-o", "map.svg", "--json", "-").json()["goal_reached"]
    pit.run("run", "way.toml")
    assert "stays in" in pit.run("run", "leak.toml", "--inputs", "way.csv", code=1).err


def test_a_search_says_what_it_did_not_judge(pit: Project) -> None:
    pit.write("a.toml", pit.read("goal.toml") + 'expect = [{ that = "hero.x < 0" }]')
    report = pit.run("explore", "a.toml").out
    assert "failure: not looked for" in report and "not judged: 1 expectation" in report


def test_a_hero_that_could_never_move_or_arrive_is_pointed_out(pit: Project) -> None:
    door = '\nbody = [{ name = "door", type = "static", sensor = true, shape = "circle", radius = 1 }, {'
    scene = pit.read("leak.toml").replace("\nbody = [{", door)
    pit.write("a.toml", scene + '\naction = [{ do = "walk", target = "hero", value = "move" }]')
    assert "add `from = 0`" in pit.run("validate", "a.toml", code=2).err
    pit.write("a.toml", scene + """\naction = [{ do = "jump", target = "hero", value = 1, when = 'touching("hero", "door")' }]""")
    assert "is a sensor" in pit.run("validate", "a.toml").err
    pit.write("a.toml", scene.replace("budget", """goal = 'touching("hero", "door")', budget"""))
    assert "is a sensor" in pit.run("explore", "a.toml", code=1).err


def test_a_goal_out_of_reach_fails_and_claims_no_proof(pit: Project) -> None:
    assert "not found in 20,000 frames" in pit.run("explore", "goal.toml", "--set", "params.wall=3.5", code=1).out
    pit.run("test", "goal.toml", "--check", "explore", "--set", "params.wall=3.5", code=1)
    pit.run("test", "goal.toml", "--check", "explore")


def test_a_leak_becomes_a_small_regression_test(pit: Project) -> None:
    pit.run("explore", "leak.toml", "--set", "params.wall=2.2", "-o", "found.toml", code=1)
    assert "stays in" in pit.run("run", "found.toml", code=1).err
    pit.run("shrink", "found.toml", "-o", "small.toml")
    assert len(pit.read("small.toml").splitlines()) < 60
    assert "stays in" in pit.run("run", "small.toml", code=1).err
    pit.run("explore", "leak.toml", "--set", "params.wall=3.5")


def test_the_result_is_the_same_on_one_core_and_two(pit: Project) -> None:
    results = [(pit.run("explore", "leak.toml", "-j", jobs, "-o", "a.csv", "--json", "-", code=1).out, pit.read("a.csv")) for jobs in (1, 2)]
    assert results[0] == results[1]


def test_an_interrupt_keeps_the_map_and_never_passes(pit: Project) -> None:
    command = [str(RESTEP), "explore", "leak.toml", "--set", "params.wall=3.5", "--budget", "1000000000", "-o", "map.svg"]
    with subprocess.Popen(command, cwd=pit.path, preexec_fn=as_from_a_terminal, stdout=subprocess.PIPE) as search:
        time.sleep(3 if SANITIZED else 1)
        os.killpg(search.pid, signal.SIGINT)
        assert search.wait(timeout=60) != 0
    assert "</svg>" in pit.read("map.svg")


@pytest.mark.parametrize(
    ("scene", "words"),
    [
        (BALL, "[input."),
        (BALL + '[input.push]\nvalues = [0, 1]\n[[expect]]\nalways = "ball.y > push - 9"', "follow"),
        (PIT, "goal"),
    ],
)
def test_a_scene_with_nothing_to_search_says_what_to_add(pit: Project, scene: str, words: str) -> None:
    pit.write("bare.toml", scene)
    assert words in pit.run("explore", "bare.toml", code=2).err


def test_it_lands_the_lander(project: Project) -> None:
    if SANITIZED:
        pytest.skip("the search is long, and the other tests cover its code")
    lander = ROOT / "scenes/games/lander.toml"
    goal = "explore.goal=touching('lander', 'pad') && lander.speed < 0.1 && abs(lander.angle) < 0.1"
    options = ["--set", "explore.follow=lander", "--set", "seed=1", "--set", goal, "--budget", "150000"]
    assert project.run("explore", lander, *options, "--json", "-", code=None).json()["goal_reached"]


@pytest.mark.parametrize("seed", range(int(os.environ.get("RESTEP_ROOMS", 2 if SANITIZED else 12))))
def test_the_hero_never_gets_out_of_a_closed_room(project: Project, seed: int) -> None:
    project.write("room.toml", closed_room(seed, budget=5000 if SANITIZED else 40_000))
    project.run("explore", "room.toml", "-j", 1)
