"""`restep explore`."""

import os
import shutil
import signal
import subprocess
import time
from pathlib import Path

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
    assert "no failure was searched for" in report and "not judged by the search: 1 expectation" in report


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


def test_the_regression_scene_passes_once_the_leak_is_fixed(pit: Project) -> None:
    others = '{ that = "hero.x == 0" }, { eventually = "frame > 900" }, { always = "hero.y > 0", from = "19s" }'
    pit.edit("leak.toml", "expect = [", f"expect = [{others}, ")
    pit.run("explore", "leak.toml", "-o", "found.toml", code=1)
    assert "stays in" in pit.run("run", "found.toml", code=1).err
    pit.edit("leak.toml", "params.wall = 2", "params.wall = 3.5")
    pit.run("run", "found.toml")


SAFE = '\nexpect = [{ always = "hero.y > -5" }]'


@pytest.mark.parametrize(
    ("scene", "words"),
    [
        (PIT + 'stop_when = "hero.y < 1"' + SAFE, "nothing was searched"),
        (PIT + 'action = [{ from = 0, do = "drive", target = "hero", value = [0.1, 0] }]' + SAFE, "no input moved"),
        (
            PIT + 'action = [{ when = "hero.y > 99", do = "spawn", body = { name = "rock", mass = 1 } }]\n'
            'expect = [{ each = "rock", always = "it.y > 0" }]',
            "its `each` never matched",
        ),
        (PIT + 'stop_when = "t > 2"\nexpect = [{ always = "hero.y > -5", from = "10s" }]', "no play lasted until it was due"),
    ],
)
def test_a_search_that_judged_nothing_fails_and_says_why(pit: Project, scene: str, words: str) -> None:
    pit.write("a.toml", scene)
    assert words in pit.run("explore", "a.toml", "--budget", 2000, code=1).out
    assert words in pit.run("test", "a.toml", "--check", "explore", "--set", "explore.budget=2000", code=1).out


@pytest.mark.parametrize("when", ["t > 19", "t > 19 && move == 1 && jump == 1"])
def test_no_input_and_the_scenes_own_log_are_played_to_the_end_whatever_the_budget(pit: Project, when: str) -> None:
    pit.write("a.toml", PIT + f'inputs = [{{ frame = 1100, move = 1, jump = 1 }}]\nexpect = [{{ never = "{when}" }}]')
    assert pit.run("explore", "a.toml", "--budget", 1, "--json", "-", code=1).json()["failures"][0]["frame"] == 1141


def test_only_an_action_that_the_search_never_fired_gets_a_warning(pit: Project) -> None:
    for height, is_warned in ((3, False), (30, True)):
        pit.write("a.toml", PIT + f'action = [{{ when = "hero.y > {height}", do = "walk", target = "hero", value = 0 }}]' + SAFE)
        result = pit.run("test", "a.toml", "--check", "explore", "--set", "explore.budget=3000")
        assert ("never fired" in result.out + result.err) == is_warned


def test_the_nearest_state_is_near_what_the_goal_names(pit: Project) -> None:
    coin = '{ name = "coin", type = "static", sensor = true, shape = "circle", radius = 0.2, position = [8, 8.5] }, {'
    pit.write("a.toml", PIT.replace("budget", 'goal = "!coin.exists", budget').replace("body = [{", "body = [" + coin))
    nearest = pit.run("explore", "a.toml", "--json", "-", code=1).json()["goals"][0]["nearest"]
    assert nearest["x"] > 6 and nearest["y"] > 4
    pit.write("a.toml", PIT.replace("budget", 'goal = "keys > 0", budget') + "vars.keys = 0")
    assert "nearest" not in pit.run("explore", "a.toml", "--budget", 2000, code=1).out


def test_the_result_is_the_same_on_one_core_and_two(pit: Project) -> None:
    results = [(pit.run("explore", "leak.toml", "-j", jobs, "-o", "a.csv", "--json", "-", code=1).out, pit.read("a.csv")) for jobs in (1, 2)]
    assert results[0] == results[1]


def test_an_interrupt_keeps_the_map_and_never_passes(pit: Project) -> None:
    command = [str(RESTEP), "explore", "leak.toml", "--set", "params.wall=3.5", "--budget", "1000000000", "-o", "map.svg"]
    with subprocess.Popen(command, cwd=pit.path, preexec_fn=as_from_a_terminal, stdout=subprocess.PIPE) as search:
        while not Path(f"/proc/{search.pid}/task/{search.pid}/children").read_text():  # Its workers show that it has begun.
            assert search.poll() is None
            time.sleep(0.01)
        os.killpg(search.pid, signal.SIGINT)
        assert b"the search was interrupted" in search.communicate(timeout=60)[0]
        assert search.returncode != 0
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


@pytest.mark.parametrize("seed", range(int(os.environ.get("RESTEP_SEEDS", 2))))
def test_it_lands_the_lander(project: Project, seed: int) -> None:
    if SANITIZED:
        pytest.skip("the search is long, and the other tests cover its code")
    assert project.run("explore", ROOT / "tests/data/explore/lander.toml", "--set", f"seed={seed}", "--budget", 150_000, "--json", "-", code=1).json()["goal_reached"]


@pytest.mark.parametrize("seed", range(int(os.environ.get("RESTEP_ROOMS", 2 if SANITIZED else 5))))
def test_the_hero_never_gets_out_of_a_closed_room(project: Project, seed: int) -> None:
    project.write("room.toml", closed_room(seed, budget=5000 if SANITIZED else 40_000))
    found = project.run("explore", "room.toml", "-j", 1, "--json", "-").json()
    assert len(found["squares"]) > 20 and found["states"] > 50
