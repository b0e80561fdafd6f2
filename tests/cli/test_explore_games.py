"""`explore` and `shrink` on a program."""

import json
import re
import shutil
import signal
import subprocess
from typing import Any

import pytest
from conftest import RESTEP, Project, as_from_a_terminal, wait_until
from test_record import processes_of

ALLOW = "--allow-programs"
SCENE = """
frames = "3s"
inputs = [{ time = 0.1, start = 1 }]
input = { start.values = [0, 1], move.values = [0, -1, 1], lift.values = [0, 1] }
explore = { follow = "puck", inputs = ["move", "lift"], goal = "puck.x > 1", budget = 1500 }
expect = [{ name = "it stays in", always = "puck.x > -3" }]
program.command = ["sh", "-c", "exec ./room_game $(cat habits)"]
"""


def game(project: Project, habits: str) -> None:
    if not (project.path / "room_game").exists():
        shutil.copy(RESTEP.parent / "programs/room_game", project.path)
    project.write("habits", habits)
    project.write("a.toml", SCENE)


def explore(project: Project, habits: str, *options: object, code: int) -> tuple[Any, str]:
    game(project, habits)
    result = project.run("explore", "a.toml", ALLOW, "--json", "-", *options, code=code)
    return json.loads(result.out), result.err


def test_a_leak_is_found_and_shrunk_to_a_test_that_passes_once_it_is_mended(project: Project) -> None:
    (project.path / "small").mkdir()
    found, _ = explore(project, "leaks", "-o", "found.toml", "-o", "map.html", code=1)
    assert found["failures"][0]["x"] < -3
    assert "it stays in" in project.run("shrink", "found.toml", ALLOW, "-o", "small/a.toml").out
    assert project.read("small/a.toml").count("time =") <= 3
    for habits, code in (("leaks", 1), ("", 0)):
        project.write("habits", habits)
        for scene in ("found.toml", "small/a.toml"):
            project.run("test", scene, ALLOW, "--check", "expect", code=code)


def test_a_crash_is_found_with_its_keys_and_its_signal(project: Project) -> None:
    # No cell shows the taps, so they must come by chance. Ten seeds of ten need at most this budget.
    found, _ = explore(project, "crashes", "-o", "found.toml", "--budget", 10_000, code=1)
    assert "the program crashed: Aborted" in found["failures"][0]["message"]
    project.run("shrink", "found.toml", ALLOW, "-o", "small.toml")
    assert project.read("small.toml").count("lift = 1") == 3
    assert "crashed: Aborted" in project.run("run", "small.toml", ALLOW, code=3).err


def test_the_answer_is_the_same_on_any_number_of_cores_and_without_forks(project: Project) -> None:
    found, report = explore(project, "", "-j", 2, code=0)
    assert found["goal_reached"] and "slow" not in report
    assert explore(project, "", "-j", 1, code=0)[0] == found
    for habit, reason in (("threaded", "it steps on a second thread"), ("own_pid", "its forks don't go on as it does")):
        slowly, report = explore(project, habit, code=0)
        assert slowly == found and reason in report


def test_a_fork_never_loads_what_another_saved(project: Project) -> None:
    found, report = explore(project, "saves", code=0)
    assert "slow" not in report
    assert explore(project, "saves threaded", code=0)[0] == found


def test_a_late_part_of_a_play_is_searched_without_playing_up_to_it_for_each_try(project: Project) -> None:
    options = ["--set", "explore.from=1000", "--set", "frames=1100", "--budget", 6000, "-j", 1]
    assert explore(project, "counts", *options, code=0)[0]["goal_frame"] > 1000
    # There are 60 tries or more, of at most 100 frames.
    assert len(project.read("steps")) < 30_000


def test_a_map_shows_only_the_world_in_which_its_route_ends(project: Project) -> None:
    found, report = explore(project, "goes_on", "--set", "explore.goal='puck.y < -29 && puck.x > 1'", "-o", "map.svg", code=0)
    assert "in world 1" in report
    # The second room lies 30 m below the first, and to drop in it is no endless fall.
    assert len(found["squares"]) > 20 and all(-31 < y < -27 for _, y in found["squares"])
    # To get to the next world is to cross the first.
    found, _ = explore(project, "goes_on", "--set", "explore.goal='world.number == 1'", "-o", "map.svg", code=0)
    assert len(found["squares"]) > 20 and all(-1 < y < 3 for _, y in found["squares"])


@pytest.mark.parametrize("habit", ["gives", "hides"])
def test_the_room_is_new_ground_again_once_a_coin_is_taken(project: Project, habit: str) -> None:
    found, _ = explore(project, habit, "--budget", 8000, code=0)
    assert found["states"] > 1.5 * len(found["squares"])


def test_a_games_gravity_says_which_way_up_it_is_drawn(project: Project) -> None:
    for habit, y_down in (("", "false"), ("y_down", "true")):
        game(project, habit)
        project.run("run", "a.toml", ALLOW, "-o", "a.html")
        assert re.search(r'"yDown": ?' + y_down, project.read("a.html"))


@pytest.mark.parametrize("habit", ["hurries", "listens"])
def test_a_game_that_talks_to_restep_inside_a_step_is_answered(project: Project, habit: str) -> None:
    """With no sleeps, a step moves the clock, and the harness then says that time has passed."""
    assert "slow" not in explore(project, habit, code=0)[1]


def test_an_error_that_forks_did_not_cause_is_not_blamed_on_them(project: Project) -> None:
    game(project, "")
    project.write("a.toml", SCENE.replace("exec ./room_game $(cat habits)", "echo >> starts; kill -SEGV $$"))
    assert "crashed: Segmentation fault" in project.run("explore", "a.toml", ALLOW, code=3).err
    assert project.read("starts") == "\n"


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_no_fork_is_left_behind(project: Project, ending: signal.Signals) -> None:
    game(project, "")
    command = [str(RESTEP), "explore", "a.toml", ALLOW, "--budget", "1000000000", "-j", "2", "-o", "map.svg"]
    with subprocess.Popen(command, cwd=project.path, stdout=subprocess.PIPE, text=True, preexec_fn=as_from_a_terminal) as process:
        wait_until(lambda: len(processes_of(project.path / "room_game")) >= 8)
        process.send_signal(ending)
        report = process.communicate()[0]
    if ending == signal.SIGINT:
        assert "the search was interrupted" in report and "<svg" in project.read("map.svg")
    wait_until(lambda: not processes_of(project.path / "room_game"))
