"""The level designer's questions: can the hero get stuck, get every coin, and ride the ferry?"""

import os
import shutil
from typing import Any

import pytest
from conftest import ROOT, SANITIZED, Project
from rooms import hall_with_traps

long_search = pytest.mark.skipif(SANITIZED, reason="the search is long, and the other tests cover its code")


@pytest.fixture
def levels(project: Project) -> Project:
    shutil.copytree(ROOT / "tests/data/explore", project.path, dirs_exist_ok=True)
    return project


def explore(project: Project, level: str, *settings: str, budget: int, code: int) -> Any:
    options = [word for setting in settings for word in ("--set", setting)]
    return project.run("explore", f"{level}.toml", *options, "--budget", budget, "--json", "-", code=code).json()


def test_a_pit_is_one_soft_lock_whose_log_leads_into_it(levels: Project) -> None:
    outputs = ["-o", "way.csv", "-o", "found.toml", "-o", "map.svg"]
    found = levels.run("explore", "pit.toml", "--budget", 80_000, "--json", "-", *outputs, code=1).json()
    [lock] = found["soft_locks"]
    assert all(10 < x < 13 and y < 0 for x, y in [(lock["x"], lock["y"]), *lock["squares"]])
    assert found["goal_reached"] and not found["undecided"] and len(lock["inputs"]) < 5
    levels.write("replay.toml", f'include = "pit.toml"\nexpect = [{{ at = {lock["frame"]}, that = "hero.grounded && hero.y < -3" }}]')
    levels.run("run", "replay.toml", "--inputs", "way.csv")
    assert ">soft lock<" in levels.read("map.svg") and ">FAIL<" in levels.read("map.svg")
    levels.run("test", "found.toml", "--set", "explore.budget=60000", code=1)
    levels.run("test", "found.toml", "--set", "explore.budget=60000", "--set", "params.depth=2")


def test_an_endless_fall_is_a_soft_lock(levels: Project) -> None:
    """The run would break, 10 km down, only after its last frame."""
    floor = '{ type = "static", shape = "polyline", points = [[-3, 9], [-3, 0], [2, 0]] }'
    scene = f'character = [{{ name = "hero", position = [0, 0.92] }}]\nbody = [{floor}]'
    levels.write("a.toml", f'include = "_pad.toml"\nframes = "44s"\nexplore = {{ goal = "hero.grounded && hero.x < -2", never_stuck = true }}\n{scene}')
    assert explore(levels, "a", budget=100_000, code=1)["soft_locks"][0]["y"] < -10


def test_a_search_that_had_not_finished_is_neither_a_pass_nor_a_soft_lock(levels: Project) -> None:
    found = explore(levels, "pit", budget=12_000, code=1)
    assert found["undecided"] and not found["soft_locks"]


@long_search
def test_running_out_of_frames_is_no_soft_lock(levels: Project) -> None:
    assert explore(levels, "pit", "params.depth=2", "frames=5s", "explore.goal=hero.x < -2", budget=40_000, code=0)


@long_search
def test_a_place_is_a_soft_lock_only_without_the_key(levels: Project) -> None:
    [lock] = explore(levels, "drop_before_the_key", budget=200_000, code=1)["soft_locks"]
    assert 5 < lock["x"] < 20 and lock["y"] < 0


@long_search
def test_a_long_way_back_is_no_soft_lock(levels: Project) -> None:
    explore(levels, "long_way_back", budget=100_000, code=0)


def test_it_waits_for_the_ferry(levels: Project) -> None:
    levels.run("explore", "ferry.toml", "--set", "explore.never_stuck=false", "-o", "way.toml")
    levels.run("run", "way.toml")


def test_it_finds_a_leak_that_opens_late_and_elsewhere(levels: Project) -> None:
    levels.write(
        "late.toml",
        """include = "_pad.toml"
        frames = "20s"
        character = [{ name = "hero", position = [0, 0.92] }]
        body = [
          { type = "static", shape = "polyline", points = [[-1, 9], [-1, 0], [9, 0], [9, 9]] },
          { name = "gate", template = "solid", position = [6, 4], size = [0.5, 8] },
        ]
        action = [{ at = "15s", do = "set", target = "gate", values = { position = [6, 40] } }]
        expect = [{ always = "hero.x < 8" }]""",
    )
    assert explore(levels, "late", budget=20_000, code=1)["failures"][0]["frame"] > 900


def test_it_names_the_coin_that_is_out_of_reach(levels: Project) -> None:
    levels.write("more.toml", 'include = "coins.toml"\nmarker.coin_low.position = [3, 2]\nmarker.coin_high.position = [3, 8]')
    goals = explore(levels, "more", budget=15_000, code=1)["goals"]
    assert [goal["name"] for goal in goals if not goal["reached"]] == ["coin_2", "coin_high"]
    assert len(goals) == 7 and all((goal["frame"] is not None) == goal["reached"] for goal in goals)
    levels.run("explore", "more.toml", "--budget", 15_000, "-o", "map.svg", code=1)
    assert ">coin_2: not reached<" in levels.read("map.svg") and ">nearest to coin_2<" in levels.read("map.svg")


def test_each_sensor_tile_of_one_body_must_be_visited(levels: Project) -> None:
    tiles = ", ".join(f'{{ shape = "box", size = [1, 1], sensor = true, offset = [3, {y}] }}' for y in (1, 8))
    levels.write("tiles.toml", f'include = "coins.toml"\nbody = [{{ name = "gems", type = "static", collider = [{tiles}] }}]')
    goals = explore(levels, "tiles", "explore.visit=gems", budget=4000, code=1)["goals"]
    assert {goal["name"]: goal["reached"] for goal in goals[1:]} == {"gems[0]": True, "gems[1]": False}


def test_coins_that_only_add_to_a_score_make_no_new_states(levels: Project) -> None:
    touch = 'on = { event = "sensor_begin", a = "coin_*", b = "hero" }'
    actions = f'{{ {touch}, do = "destroy", target = "$a" }}, {{ {touch}, do = "assign", values = {{ score = "score + 1" }} }}'
    levels.write("taken.toml", f'include = "coins.toml"\nvars.score = 0\naction = [{actions}]')
    assert explore(levels, "taken", budget=8000, code=1)["states"] == explore(levels, "coins", budget=8000, code=1)["states"]


def test_named_goals_from_and_inputs(levels: Project) -> None:
    scene = """include = "pit.toml"
        inputs = [{ frame = 0, move = 1 }, { frame = 100, jump = 1 }, { frame = 101, jump = 0 }]
        explore = { never_stuck = false, goal = { exit = "hero.x > 28", back = "hero.x < -2 && frame > 200" } }"""
    levels.write("a.toml", scene)
    for setting, reached in (("explore.from=0", [True, True]), ('explore.inputs="jump"', [True, False])):
        goals = explore(levels, "a", setting, budget=30_000, code=0 if all(reached) else 1)["goals"]
        assert [(goal["name"], goal["reached"]) for goal in goals] == list(zip(["exit", "back"], reached, strict=True))
    levels.write("late.toml", 'include = "a.toml"\nexplore = { from = 200, goal = "hero.x > 14 && hero.y > 3" }')
    rows = explore(levels, "late", budget=5000, code=0)["goals"][0]["inputs"]
    assert [row["frame"] for row in rows[:3]] == [0, 100, 101] and rows[3]["frame"] >= 200


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ('visit = "coni"', "coni"),
        ('inputs = ["jmup"]', "there is no input `jmup`; did you mean `jump`?"),
        ('from = "61s"', "leaves nothing to search"),
        ("goal = {}", "empty table"),
        ('goal = { a = "hreo.x > 1" }', "hreo"),
        ("never_stuck = true", "needs a way out"),
    ],
)
def test_a_mistake_under_explore_is_refused(levels: Project, keys: str, words: str) -> None:
    levels.write("a.toml", f'include = "_pad.toml"\nframes = "60s"\ncharacter = [{{ name = "hero" }}]\nexplore = {{ {keys} }}')
    levels.edit("a.toml", "character =", 'expect = [{ always = "hero.x < 1" }]\ncharacter =')
    error = levels.run("explore", "a.toml", code=2).err
    assert words in error and "a.toml:5" in error


def test_soft_locks_are_the_same_on_one_core_and_two(levels: Project) -> None:
    one, two = (levels.run("explore", "pit.toml", "--budget", 30_000, "-j", jobs, "--json", "-", code=1).out for jobs in (1, 2))
    assert one == two


@long_search
def test_random_halls_have_just_their_own_soft_locks(project: Project) -> None:
    """RESTEP_HALLS=200 is the full test."""
    planted = missed = 0
    for seed in range(int(os.environ.get("RESTEP_HALLS", 2))):
        scene, traps = hall_with_traps(seed, budget=400_000)
        project.write("hall.toml", scene)
        found = project.run("explore", "hall.toml", "--json", "-", code=1 if traps else 0).json()
        assert found["goal_reached"], seed
        places = [lock["x"] for lock in found["soft_locks"]]
        assert all(any(low < x < high for low, high in traps) for x in places), seed
        planted += len(traps)
        missed += sum(not any(low < x < high for x in places) for low, high in traps)
    assert planted > 0 and missed <= planted / 20


def test_a_timer_cannot_stand_for_a_way_out(levels: Project) -> None:
    assert "this timer would be a way out" in levels.run("explore", "pit.toml", "--set", 'stop_when="hero.y < -99 || t > 15"', code=2).err


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ('explore.from = "2s"\nexpect = [{ always = "hero.x < 1", to = "1s" }]', "due only before `from`"),
        ('explore.goal = "hero.x > -1"', "true where the search starts"),
        ('explore = { goal = "hero.y < 50", from = 1, never_stuck = true }', "true where the search starts"),
        ('stop_when = "frame >= 60"\nexplore = {}\nexpect = [{ never = "hero.y > -9", for = 120 }]', "until it was due"),
    ],
)
def test_a_search_that_is_asked_nothing_fails(levels: Project, keys: str, words: str) -> None:
    world = 'character = [{ name = "hero", position = [0, 0.92] }]\nbody = [{ type = "static", shape = "plane" }]'
    levels.write("a.toml", f'include = "_pad.toml"\n{world}\n{keys}')
    assert words in explore(levels, "a", budget=2000, code=1)["objections"][0]


def test_a_crate_that_is_still_falling_does_not_excuse_a_pit(levels: Project) -> None:
    """A switch on the way drops a crate from far above. With it the pit can be left, and a jump over the switch is the trap."""
    levels.write(
        "a.toml",
        """include = "_pad.toml"
frames = "20s"
explore = { goal = "hero.x > 14 && hero.grounded", never_stuck = true }
character = [{ name = "hero", position = [0, 0.92] }]
body = [
  { type = "static", shape = "polyline", points = [[-2, 9], [-2, 0], [6, 0], [6, -3], [10, -3], [10, 0], [16, 0], [16, 9]] },
  { name = "crate", shape = "box", size = [1, 1], position = [9.4, 60], gravity_scale = 0, fixed_rotation = true, awake = false },
]
action = [{ when = "hero.grounded && hero.x > 1 && hero.x < 5", do = "set", target = "crate", values = { gravity_scale = 1 } }]
""",
    )
    (lock,) = explore(levels, "a", budget=300_000, code=1)["soft_locks"]
    assert lock["y"] < -1 and lock["frame"] < 200, "a crate needs 210 frames to fall"
