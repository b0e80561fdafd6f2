"""Input logs through the commands that run a scene."""

import shutil

import pytest
from conftest import ROOT, Project

LANDER = "scenes/games/lander.toml"


@pytest.fixture(autouse=True)
def lander(project: Project) -> None:
    for name in ("lander.toml", "_lander.toml", "lander.csv"):
        project.write(f"scenes/games/{name}", (ROOT / "scenes/games" / name).read_text())


def digest(project: Project, *arguments: object) -> str:
    return str(project.run(*arguments, "--json", "-", code=None).json()["digest"])


@pytest.mark.parametrize("log", ["log.csv", "log.jsonl"])
def test_a_runs_probes_are_a_log_of_it(project: Project, log: str) -> None:
    drawn = digest(project, "run", LANDER, "--inputs", "random", "--probes", log)
    assert digest(project, "run", LANDER, "--inputs", log) == drawn != digest(project, "run", LANDER)
    assert digest(project, "run", LANDER, "--inputs", "random", "--set", "seed=1") != drawn


@pytest.mark.parametrize("given", [[], ["--inputs", "scenes/games/lander.csv"]])
def test_a_snapshot_carries_its_log_and_can_take_another(project: Project, given: list[str]) -> None:
    whole = digest(project, "run", LANDER, *given, "--snapshot", "s.snapshot", "--snapshot-at", 200)
    shutil.rmtree(project.path / "scenes")
    assert digest(project, "resume", "s.snapshot") == whole
    project.write("lander.csv", "frame,throttle,steer\n0,0,0\n")
    other = ["resume", "s.snapshot", "--inputs", "lander.csv"]
    assert "lands softly" in project.run(*other, "--snapshot", "t.snapshot", "--snapshot-at", 210, code=1).err
    assert digest(project, "resume", "t.snapshot") == digest(project, *other) != whole


def test_a_json_row_with_a_key_twice_is_refused(project: Project) -> None:
    project.write("a.jsonl", '{"frame": 0, "throttle": 0, "steer": 0}\n{"frame": 1, "throttle": 0, "steer": 0, "throttle": 1}\n')
    assert "a.jsonl:2:1: error: this line has `throttle` twice" in project.run("run", LANDER, "--inputs", "a.jsonl", code=2).err


def test_another_log_starts_after_the_snapshots_frame(project: Project) -> None:
    project.run("run", LANDER, "--snapshot", "s.snapshot", "--snapshot-at", 100)
    project.write("new.csv", "frame,throttle,steer\n100,1,0\n")
    resumed = project.run("resume", "s.snapshot", "--inputs", "new.csv", "--frames", 101, "--probes", "-")
    assert [row.split(",")[2] for row in resumed.out.splitlines()] == ["throttle", "0", "1"]
    assert "`throttle` stays 0 at frame 100" in resumed.err


def test_a_list_param_is_in_the_manifest(project: Project) -> None:
    project.write("s.toml", 'frames = 1\nparams.h = [2, "random(0, 1)"]\nbody = [{ mass = "h[0]" }]')
    project.run("batch", "s.toml", "--seeds", "1..2", "-o", "out/{seed}.csv")
    assert "h[0],h[1]" in project.read("out/manifest.csv")


def test_a_golden_of_a_run_that_stops_names_the_row_that_changed(project: Project) -> None:
    project.run("test", "--update", "--check", "default,rollback")
    project.write("scenes/games/lander.csv", project.read("scenes/games/lander.csv") + "5,0,1\n6,0,0\n")
    assert "(frame 5): steer 0 -> 1" in project.run("test", code=1).out


def test_a_golden_fails_if_the_run_stops_at_another_frame(project: Project) -> None:
    project.write("scenes/s.toml", 'stop_when = "frame == 20"\nbody = [{ mass = 1 }]')
    project.run("test", "scenes/s.toml", "--update")
    for old, new in (("20", "19"), ("19", "21")):
        project.edit("scenes/s.toml", old, new)
        assert "stop_when" in project.run("test", "scenes/s.toml", code=1).out
    project.run("accept", "scenes/s.toml")
    project.run("test", "scenes/s.toml")


def test_the_other_commands_take_inputs(project: Project) -> None:
    assert "DIFFERENT" in project.run("diff", LANDER, LANDER, "--inputs", "random", code=1).out
    assert "--inputs" in project.run("test", "--inputs", "random", "--update", code=2).err
    project.run("batch", LANDER, "--inputs", "random", "--seeds", "1..2", "-o", "out/{seed}.csv", code=1)
    assert project.read("out/1.csv") != project.read("out/2.csv")
    project.run("bench", LANDER, "--inputs", "random", "--runs", 1)
    project.run("sweep", LANDER, "--inputs", "scenes/games/lander.csv", "--vary", "solver.velocity_iterations=8", "--runs", 1)
    assert "overwrite an input" in project.run("run", LANDER, "--probes", "scenes/games/lander.csv", code=2).err
    assert "no snapshot was written" in project.run("run", LANDER, "--snapshot", "s.snapshot", "--snapshot-at", 1100, code=2).err


CART = """input.push.values = [0, 1]
params = { start = 30, mass = [1, 2] }
body = [{ name = "cart", mass = "mass[1]", position = [0, 0], gravity_scale = 0 }]
action = [{ from = 0, do = "force", target = "cart", value = ["push", 0] }]
"""


@pytest.mark.parametrize("source", ['inputs = "long.csv"', "inputs = [{ frame = 301, push = 1 }]", ""])
def test_a_log_that_outlasts_the_default_frames_is_refused(project: Project, source: str) -> None:
    project.write("long.csv", "frame,push\n0,0\n301,1\n")
    project.write("a.toml", CART + source)
    options = [] if source else ["--inputs", "long.csv"]
    assert "set `frames` to 302" in project.run("run", "a.toml", *options, code=2).err
    project.run("run", "a.toml", *options, "--frames", 302)


def test_resume_refuses_a_log_that_outlasts_the_default_frames(project: Project) -> None:
    project.write("long.csv", "frame,push\n0,0\n301,1\n")
    project.write("a.toml", CART)
    project.run("run", "a.toml", "--frames", 5, "--snapshot", "a.snapshot")
    assert "set `frames`" in project.run("resume", "a.snapshot", "--inputs", "long.csv", code=2).err


def test_rows_in_the_scene_take_times_and_expressions_in_any_order(project: Project) -> None:
    rows = 'inputs = [{ frame = "1s", push = "start - 30" }, { frame = 45 }, { frame = "start", push = true }]\n'
    project.write("a.toml", CART + rows + 'expect = [{ always = "push == (frame >= 30 && frame < 60)" }]')
    project.run("run", "a.toml")


def test_an_action_that_would_read_an_input_only_once_is_refused(project: Project) -> None:
    project.write("a.toml", CART.replace("from = 0, ", ""))
    assert "add `from = 0`" in project.run("validate", "a.toml", code=2).err


def test_set_changes_one_item_of_a_list(project: Project) -> None:
    project.write("a.toml", CART + 'expect = [{ that = "cart.mass == 3 && cart.x == 4 && cart.y == 5" }]')
    project.run("run", "a.toml", "--set", "params.mass[1]=3", "--set", "body.cart.position[0]=4", "--set", "body.cart.position[1]=5")
    for setting, words in [("params.mass[2]=1", "beyond this list"), ("params.start[0]=1", "no index"), ("world.gravity[1]=0", "whole list"), ("params.mass[-1]=1", "whole number")]:
        assert words in project.run("run", "a.toml", "--set", setting, code=2).err


def test_explores_log_guards_an_input_named_like_a_formula(project: Project) -> None:
    project.write("a.toml", CART.replace("input.push", 'input."=cmd()"').replace('"push"', '"`=cmd()`"') + 'explore.follow = "cart"\nexpect = [{ always = "cart.x < 0.01" }]')
    project.run("explore", "a.toml", "--budget", 500, "-o", "found.csv", "-j", 1, code=1)
    assert project.read("found.csv").startswith("frame,'=cmd()\n")
    project.run("run", "a.toml", "--inputs", "found.csv", code=1)


def test_skip_is_not_inherited(project: Project) -> None:
    project.write("_slow.toml", CART + 'test.skip = "slow"')
    project.write("a.toml", 'include = "_slow.toml"\nexpect = [{ that = "cart.x > 1" }]')
    project.run("test", "a.toml", "--check", "expect", code=1)
