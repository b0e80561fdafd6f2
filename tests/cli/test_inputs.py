"""Input logs through the commands that run a scene."""

import shutil

import pytest
from conftest import ROOT, Project

LANDER = "scenes/games/lander.toml"


@pytest.fixture(autouse=True)
def lander(project: Project) -> None:
    for name in ("lander.toml", "lander.csv"):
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
