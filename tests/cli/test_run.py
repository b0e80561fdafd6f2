"""`run`, `resume`, `show` and `diff` of traces and scenes."""

import os
import random
import re
import subprocess

import pytest
from conftest import BALL, RESTEP, ROOT, SANITIZED, Project
from scenes import PILE, fault


def digest(project: Project, *arguments: object) -> str:
    return str(project.run(*arguments, "--json", "-").json()["digest"])


def test_the_summary(project: Project) -> None:
    project.write("ball.toml", BALL + '[[expect]]\nthat = "ball.y < 2"\n[[expect]]\nthat = "ball.y == 2"\nat = 0\n')
    summary = project.run("run", "ball.toml", "--json", "-").json()
    assert re.fullmatch("[0-9a-f]{16}", summary.pop("digest"))
    assert summary == {"scene": "ball.toml", "frames": 60, "bodies": 2, "events": 2, "expectations": {"passed": 2, "failed": 0, "skipped": 0}}
    for cut in (["--frames", "10"], ["--set", "frames=10"]):
        assert project.run("run", "ball.toml", *cut, "--json", "-").json()["expectations"] == {"passed": 1, "failed": 0, "skipped": 1}


@pytest.mark.parametrize(
    ("setting", "old", "new"),
    [
        ("body.ball.restitution=0.8", "restitution = 0.5", "restitution = 0.8"),
        ('body."b*".position=[1, 3]', "[0, 2]", "[1, 3]"),
        ("body.ball.type=kinematic", 'name = "ball"', 'name = "ball"\ntype = "kinematic"'),
        ("solver.substeps=4", "frames = 60", "frames = 60\n[solver]\nsubsteps = 4"),
        ("frames=0.5s", "frames = 60", "frames = 30"),
    ],
)
def test_set_equals_an_edit(project: Project, setting: str, old: str, new: str) -> None:
    project.write("ball.toml", BALL)
    project.write("edited.toml", BALL.replace(old, new))
    assert digest(project, "run", "ball.toml", "--set", setting) == digest(project, "run", "edited.toml") != digest(project, "run", "ball.toml")


@pytest.mark.parametrize("setting", ["body.bal.mass=1", "body.ball.mas=1", "params.speed=1", "solver.substep=2", "solvr.rate=9", "solver.rate=5", "rate"])
def test_a_set_that_names_nothing_is_refused(project: Project, setting: str) -> None:
    project.write("ball.toml", BALL)
    assert setting in project.run("run", "ball.toml", "--set", setting, code=2).err


def test_random_draws_follow_the_seed_and_the_name_alone(project: Project) -> None:
    scene = BALL.replace("[0, 2]", '["random(-1, 1)", "random(-1, 1) + 3"]')
    project.write("a.toml", scene)
    project.write("b.toml", scene.replace("[[body]]", '[[body]]\nposition = ["random(5, 6)", 9]\nshape = "circle"\nradius = 1\n[[body]]', 1))

    def start(*arguments: str) -> list[float]:
        row = project.run("run", *arguments, "-o", "-", "--bodies", "ball", "--to", 0).out.splitlines()[1]
        return [float(value) for value in row.split(",")[3:5]]

    assert start("a.toml") == start("b.toml") != start("a.toml", "--set", "seed=1")
    assert start("a.toml")[0] != pytest.approx(start("a.toml")[1] - 3, abs=1e-4)


def test_a_snapshot_resumes_after_its_scene_has_gone(project: Project) -> None:
    project.write("parts/_pile.toml", PILE)
    project.write("parts/pile.toml", 'include = ["_pile.toml"]')
    whole = digest(project, "run", "parts/pile.toml", "--set", "solver.substeps=2", "-o", "whole.trace", "--snapshot", "s.snapshot", "--snapshot-at", 100)
    for file in (project.path / "parts").iterdir():
        file.unlink()
    assert digest(project, "resume", "s.snapshot", "-o", "rest.trace") == whole
    assert "frames     100 to 240" in project.run("show", "rest.trace").out
    assert "frame      100 of 240" in project.run("show", "s.snapshot").out
    project.run("diff", "whole.trace", "rest.trace", "--partial")
    assert "frame 0" in project.run("diff", "whole.trace", "rest.trace", code=1).out
    assert "already at frame 100" in project.run("resume", "s.snapshot", "--frames", 50, code=2).err


def test_resuming_never_simulates_the_past(project: Project) -> None:
    project.write("ball.toml", BALL)
    whole = digest(project, "run", "ball.toml", "--snapshot", "s.snapshot", "--snapshot-at", 50)
    # This fault strikes at a world's 20th step.
    assert project.run("resume", "s.snapshot", "--json", "-", env=fault("crash")).json()["digest"] == whole


def test_added_actions_equal_the_scenes_own(project: Project) -> None:
    kick = '\n[[action]]\ndo = "impulse"\ntarget = "ball"\nvalue = [1, 0]\nat = 40\n'
    project.write("ball.toml", BALL)
    project.write("kicked.toml", BALL + kick)
    project.write("kick.toml", kick)
    project.run("run", "ball.toml", "--frames", 30, "--snapshot", "s.snapshot")
    kicked = digest(project, "run", "kicked.toml")
    assert digest(project, "resume", "s.snapshot", "--actions", "kick.toml", "--snapshot", "t.snapshot", "--snapshot-at", 35) == kicked
    assert digest(project, "resume", "t.snapshot") == kicked
    project.edit("kick.toml", "at = 40", "at = 10")
    assert "kick.toml:2:" in project.run("resume", "s.snapshot", "--actions", "kick.toml", code=2).err


@pytest.mark.parametrize(("name", "command"), [("t.trace", "show"), ("s.snapshot", "resume")])
def test_a_truncated_or_altered_file_is_refused(project: Project, name: str, command: str) -> None:
    project.write("ball.toml", BALL)
    project.run("run", "ball.toml", "--frames", 3, "-o", "t.trace", "--snapshot", "s.snapshot")
    data = (project.path / name).read_bytes()
    places = range(len(data))
    if "RESTEP_EVERY_BYTE" not in os.environ:
        places = [*range(0, 28, 3), *random.Random(1).sample(places, 20), len(data) - 1]
    damaged = [data[:i] for i in places] + [data[:i] + bytes([data[i] ^ 1 << i % 8]) + data[i + 1 :] for i in places] + [data + b"\n"]
    for content in damaged:
        project.write("bad", content)
        assert project.run(command, "bad", code=2).err.startswith("bad: error: this ")


def test_a_run_that_blows_up_names_body_and_frame_and_keeps_its_outputs(project: Project) -> None:
    result = project.run("run", ROOT / "tests/data/bad-input/_explodes.toml", "-o", "out.csv", "-o", "out.trace", code=3)
    found = re.search(r"at frame (\d+): the body `bead_\d`", result.err)
    assert found
    rows = (project.path / "out.csv").read_text().splitlines()
    assert rows[-1].startswith(f"{int(found[1]) - 1},") and "nan" not in "".join(rows)
    assert "broke" in project.run("show", "out.trace").out


def test_no_output_replaces_an_input(project: Project) -> None:
    project.write("_ball.toml", BALL)
    project.write("a.toml", 'include = "_ball.toml"')
    assert "overwrite an input" in project.run("run", "a.toml", "--json", "./_ball.toml", code=2).err
    assert "two outputs" in project.run("run", "a.toml", "-o", "x.csv", "--events", "x.csv", code=2).err
    assert (project.path / "_ball.toml").read_text() == BALL


def test_diff_of_scenes_and_traces(project: Project) -> None:
    project.write("a.toml", BALL)
    project.write("b.toml", BALL.replace("[0, 2]", "[0.001, 2]"))
    project.run("run", "a.toml", "-o", "a.trace")
    assert project.run("diff", "a.trace", "a.toml", "--json", "-").json()["difference"] is None
    result = project.run("diff", "a.toml", "b.toml", "--json", "-", code=1).json()
    assert result["difference"] == {"frame": 0, "body": "ball", "field": "x", "expected": 0, "actual": 0.001}
    project.run("diff", "a.trace", "b.toml", "--tolerance", "position=0.002")
    project.run("diff", "a.trace", "b.toml", "--tolerance", "position=0.0005", code=1)
    assert "did you mean `position`" in project.run("diff", "a.trace", "b.toml", "--tolerance", "postion=1", code=2).err


@pytest.mark.skipif(SANITIZED, reason="the sanitizers hold on to freed memory")
@pytest.mark.parametrize("command", ["run s.toml -o s.trace --events e.csv", "test s.toml --check expect,determinism,continuation"])
@pytest.mark.heavy
def test_memory_does_not_grow_with_the_frames(project: Project, command: str) -> None:
    drip = """
[[action]]
do = "spawn"
every = 20
body = { name = "drop_{n}", position = [3, 1], shape = "circle", radius = 0.1 }
[[action]]
do = "destroy"
target = "$a"
on = { event = "contact_begin", a = "drop_*" }
"""

    def peak_kib(frames: int) -> int:
        project.write("s.toml", BALL.replace("60", str(frames)) + drip)
        # A child's own figure would start from that of the Python that forked it.
        timed = subprocess.run(["/usr/bin/time", "-f", "%M", RESTEP, *command.split()], cwd=project.path, capture_output=True, check=True)
        return int(timed.stderr.split()[-1])

    assert peak_kib(400_000) < peak_kib(20_000) + 1024


def test_every_command_has_help_with_an_example(project: Project) -> None:
    commands = re.findall(r"^  (\w+) {2,}", project.run("--help").out, re.MULTILINE)
    assert {"run", "resume", "test", "diff"} <= set(commands)
    for command in commands:
        assert f"restep {command}" in project.run(command, "--help").out.partition("Example:")[2]
    assert "did you mean `--frames`" in project.run("run", "a.toml", "--frame", 3, code=2).err
    assert re.search(r"Box2D 2\.4\.\d .* arithmetic [0-9a-f]{16}", project.run("--version").out)


def test_set_replaces_the_other_way_of_saying_a_thing(project: Project) -> None:
    spring = BALL + '[[joint]]\nname = "j"\ntype = "spring"\nb = "ball"\n'
    project.write("a.toml", spring + "hertz = 2\ndamping_ratio = 1")
    project.write("b.toml", spring + "stiffness = 10")
    assert digest(project, "run", "a.toml", "--set", "joint.j.stiffness=10") == digest(project, "run", "b.toml")


def test_a_relative_tolerance_alone_compares_every_field(project: Project) -> None:
    project.write("a.toml", BALL + "velocity = [1, 0]")
    project.run("diff", "a.toml", "a.toml", "--set", "body.ball.velocity=[1.001, 0]", "--tolerance", "relative=0.01")
    project.run("diff", "a.toml", "a.toml", "--set", "body.ball.velocity=[1.1, 0]", "--tolerance", "relative=0.01", code=1)
    assert "empty" in project.run("run", "a.toml", "--set", "golden.tolerance={}", code=2).err


def test_characters_touch_and_unnamed_colliders_go_by_their_body(project: Project) -> None:
    more = """
[[character]]
name = "hero"
position = [5, 0.92]
[[action]]
do = "spawn"
target = "ball"
collider = { shape = "box", size = [1, 1] }
[[expect]]
event = "spawn"
a = "ball"
count = 1
[[expect]]
that = "touching('hero', 'ground') && touching('ground', 'hero') && !touching('hero', 'ball')"
"""
    project.write("a.toml", BALL + more)
    assert "2 passed" in project.run("run", "a.toml").out
