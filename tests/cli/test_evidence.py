"""A pass needs evidence, every report says what was left out, and every suggested command works."""

import csv
import json
import re
import shlex

import pytest
from conftest import BALL, Project
from scenes import fault

STOPS = 'stop_when = "ball.y < 1"\n' + BALL
LATE = '\n[[expect]]\nname = "it comes to rest"\nthat = "ball.y < 1"\nat = 59\n'
HOLDS = '\n[[expect]]\nalways = "ball.y > 0"\n'
FALSE = '\n[[expect]]\nthat = "ball.y > 9"\n'
STACK = 'frames = 100\nbody = [{ type = "static", shape = "plane" }, { repeat = 5, shape = "box", size = [1, 1], position = ["0.1 * i", "0.6 + 1.1 * i"] }]'


def manifest(project: Project, name: str) -> list[dict[str, str]]:
    return list(csv.DictReader(project.read(name).splitlines()))


def test_an_optional_expectation_that_was_skipped_is_named_in_every_report(project: Project) -> None:
    project.write("scenes/a.toml", STOPS + HOLDS + LATE + "optional = true")
    files = ["--junit", "r.xml", "--json", "r.json", "--markdown", "r.md"]
    said = [
        project.run("test", "--check", "expect", "-q", "--html", "pages", *files).out,
        project.run("test", "--check", "expect").out,
        project.run("test", "--check", "expect", "-q", env={"GITHUB_ACTIONS": "true"}).out.split("::notice")[1],
        project.run("merge", "r.json").out,
        project.run("run", "scenes/a.toml").out,
        project.run("run", "scenes/a.toml", "--json", "-").out,
        project.run("batch", "scenes/a.toml", "--seeds", 1, "--manifest", "m.csv").err,
        project.run("sweep", "scenes/a.toml", "--vary", "seed=1,2", "--runs", 1, "--json", "s.json", "--csv", "s.csv").out,
        *map(project.read, ["r.xml", "r.json", "r.md", "pages/index.html", "m.csv", "s.json", "s.csv"]),
    ]
    assert [text for text in said if "it comes to rest" not in text] == []


def test_only_frames_on_the_command_line_skips_by_itself(project: Project) -> None:
    project.write("a.toml", BALL + HOLDS + LATE)
    assert "2 expectations skipped" in project.run("run", "a.toml", "--frames", 10).out
    swept = project.run("sweep", "a.toml", "--vary", "frames=10,60", "--runs", 1, "--json", "-").json()
    assert swept["recommended"] == {"frames": 60}


def test_a_sweep_does_not_recommend_a_row_that_judged_nothing(project: Project) -> None:
    project.write("a.toml", 'params.end = 60\nstop_when = "frame == end"\n' + BALL + LATE + "optional = true")
    result = project.run("sweep", "a.toml", "--vary", "params.end=5,59,60", "--runs", 1)
    assert "row 1: no expectation was judged" in result.out and "params.end passes for 59, 60." in result.out


def test_a_call_that_judged_nothing_is_an_error_unless_each_scene_asks_to_be_skipped(project: Project) -> None:
    project.write("scenes/a.toml", BALL + '[test]\nskip = "it is slow"')
    assert "it is slow" in project.run("test", "-q").out
    project.write("scenes/b.toml", BALL)
    project.run("test", "--check", "order", code=2)
    for index in (1, 2):
        project.run("test", "--check", "order", "--shard", f"{index}/2", "--json", f"{index}.json")
    assert "nothing was judged" in project.run("merge", "1.json", "2.json", code=2).out


def test_merge_does_not_take_a_pass_on_trust(project: Project) -> None:
    project.write("scenes/a.toml", BALL + FALSE)
    report = project.run("test", "--check", "expect", "--json", "-", code=1).json()
    report["scenes"][0] |= {"exit": 0, "status": "pass"}
    project.write("r.json", json.dumps(report))
    project.run("merge", "r.json", code=1)
    report["scenes"][0]["checks"]["expect"] = "pass"
    project.write("r.json", json.dumps(report))
    assert "doesn't follow from its `evidence`" in project.run("merge", "r.json", code=2).err


@pytest.mark.parametrize(
    ("tolerance", "change", "code"),
    [
        ("position = 50", "angular_velocity = 0.0\nangle = 0.4", 0),
        ("position = 0.3", "angle = 0.4", 1),
        ("position = 0.3, angle = inf", "angle = 0.4", 0),
        ("angle = 1", "velocity = [0.001, 0]", 1),
        ("angle = 1, position = inf", "velocity = [0.001, 0]", 0),
        ("velocity = 1", "angle = 0.001", 1),
    ],
)
def test_what_a_tolerance_leaves_out_is_still_compared(project: Project, tolerance: str, change: str, code: int) -> None:
    head = f"golden.tolerance = {{ {tolerance} }}\n"
    project.write("scenes/a.toml", head + BALL)
    project.run("test", "--update")
    project.write("scenes/a.toml", head + BALL + change)
    project.run("test", code=code)


def test_a_left_out_angle_is_the_position_in_metres(project: Project) -> None:
    head = "golden.tolerance.position = 10\nworld.units_per_meter = 100\n"
    project.write("scenes/a.toml", head + BALL)
    project.run("test", "--update")
    for angle, code in ((0.09, 0), (0.11, 1)):
        project.write("scenes/a.toml", f"{head}{BALL}angle = {angle}")
        project.run("test", code=code)


def test_a_golden_with_a_tolerance_keeps_every_frame(project: Project) -> None:
    rain = 'frames = 200\ngolden.tolerance.position = 0.5\nbody = [{ repeat = 300, mass = 1, position = ["i", 0], velocity = ["random(1, 9)", "random(1, 9)"], linear_damping = "random(0, 1)" }]'
    project.write("scenes/a.toml", rain)
    project.run("test", "--update")
    assert (project.path / "golden/a.trace").stat().st_size > 128 << 10
    assert " on 201 frames" in project.run("test", "--check", "golden", env=fault("drift")).out


def test_runs_at_two_rates_are_compared_at_the_same_moments(project: Project) -> None:
    project.write("scenes/a.toml", 'frames = "2s"\nsolver.rate = 64\nbody = [{ name = "puck", mass = 1, gravity_scale = 0, velocity = [32, 0] }]')
    project.run("test", "--update")
    project.edit("scenes/a.toml", "64", "128")
    said = project.run("test", code=1).out
    assert "the rate is 128 Hz, golden has 64 Hz" in said and "spread" not in said


@pytest.mark.parametrize("call", ["--check cold-restore", "--set body.body_1.angle=1", "--golden other", "loose"])
def test_failed_repeats_the_checks_options_and_paths_that_failed(project: Project, call: str) -> None:
    project.write("scenes/a.toml", STACK)
    project.write("loose/b.toml", STACK)
    project.run("test", "--update")
    project.run("test", *call.split(), code=1)
    for _ in range(2):
        project.run("test", "--failed", code=1)


def test_failed_remembers_an_orphan_until_it_is_gone(project: Project) -> None:
    for name in "ab":
        project.write(f"loose/{name}.toml", f"# {name}\n" + BALL)
    project.run("test", "loose", "--update")
    (project.path / "loose/b.toml").unlink()
    project.run("test", "loose", code=1)
    assert "`restep test --prune loose`" in project.run("test", "--failed", code=1).out
    project.run("test", "loose", "--prune")
    assert "all of them run" in project.run("test", "loose", "--failed").out


def test_prune_keeps_a_golden_whose_scene_exists(project: Project) -> None:
    for name in ("one/a", "two/b", "one/_slow/c"):
        project.write(f"{name}.toml", BALL)
        project.run("test", f"{name}.toml", "--golden", "shared", "--update")
    project.run("test", "one", "--golden", "shared", "--prune")
    assert len(list(project.path.glob("shared/*.trace"))) == 3


@pytest.mark.parametrize("more", ['[explore]\ngoal = "ball.y > 50"\nfollow = "ball"\nbudget = 200\n[input.push]\nvalues = [0, 1]', FALSE])
def test_update_records_no_run_that_fails_a_check_it_was_not_asked_for(project: Project, more: str) -> None:
    project.write("scenes/a.toml", BALL + '[[action]]\nfrom = 0\ndo = "torque"\ntarget = "ball"\nvalue = 1\n' + more)
    for options in (["--update"], [], ["--actual", "actual"]):
        said = project.run("test", "--check", "golden", *options, code=1).out
        assert "not recorded" in said and "--update" not in said
    assert not list(project.path.rglob("*.trace*"))


@pytest.mark.parametrize("options", ["", "--golden other", "--golden other --set solver.substeps=2", "--golden other --actual actual"])
@pytest.mark.parametrize("env", [{}, {"CI": "1"}], ids=["laptop", "ci"])
def test_each_suggested_command_does_what_it_says(project: Project, options: str, env: dict[str, str]) -> None:
    call = ["test", "my scenes", *options.split()]

    def suggested(text: str, before: str) -> list[str]:
        found = re.search(before + r" *`?restep ([^`\n]*)", text)
        assert found, text
        return shlex.split(found[1])

    project.write("my scenes/a.toml", BALL)
    project.run(*suggested(project.run(*call, env=env, code=1).out, "yet;"))
    project.run(*call)
    project.edit("my scenes/a.toml", "[0, 2]", "[0, 3]")
    said = project.run(*call, "--html", "pages", env=env, code=1).out
    project.run(*suggested(said, "reproduce"), env=env, code=1)
    project.run(*suggested(said, "see it"), code=1)
    page = project.read("pages/a.html").replace("\\u0027", "'").replace("&#39;", "'").replace('"', "\n")
    project.run(*suggested(page, "accept it"))
    project.run(*call)
    project.edit("my scenes/a.toml", "[0, 3]", "[0, 4]")
    if not env:
        project.run(*suggested(project.run(*call, code=1).out, "take with"))
        project.run(*call)
    project.run(*call, "--update")
    (project.path / "my scenes/a.toml").rename(project.path / "my scenes/b.toml")
    project.run(*suggested(project.run(*call, env=env, code=1).out, r"still \S[^;]*;"))
    project.write("my scenes/c.toml", STACK)
    project.run(*call, "--update")
    (project.path / "my scenes/b.toml").unlink()
    project.run(*suggested(project.run(*call, env=env, code=1).out, "delete it with"))
    project.run(*call)
    assert (project.path / "my scenes/golden").exists() == (options == "")


def test_a_run_that_cannot_be_recorded_is_not_offered(project: Project) -> None:
    project.write("scenes/a.toml", BALL)
    project.run("test", "--update")
    project.run("test", "--set", "solver.substeps=2", "--html", "pages", code=1)
    assert "accept it" not in project.read("pages/a.html")


def test_a_manifest_loses_no_row_while_its_file_exists(project: Project) -> None:
    project.write("s.toml", 'params.v = "random(1, 2)"\n' + BALL + 'velocity = ["v", 0]')
    for seeds, output in [("1..2", "d/a.csv"), ("3..4", "d/b.csv"), ("5..6", "d/{seed}.csv"), ("7", "./d/{seed}.csv"), ("5", "d/{seed}.svg")]:
        project.run("batch", "s.toml", "--seeds", seeds, "-o", output)
    rows = manifest(project, "d/manifest.csv")
    assert [(row["seed"], row["file"][-5:]) for row in rows] == list(
        zip("12345567", ["a.csv", "a.csv", "b.csv", "b.csv", "5.csv", "5.svg", "6.csv", "7.csv"])
    )
    assert all(row["v"] and row["digest"] for row in rows)
    assert "(3 done before)" in project.run("batch", "s.toml", "--seeds", "5..7", "-o", "d/{seed}.csv").out
    assert len(manifest(project, "d/manifest.csv")) == len(rows)


def test_a_manifest_that_does_not_say_what_was_skipped_is_not_believed(project: Project) -> None:
    project.write("a.toml", STOPS + LATE)
    call = ["batch", "a.toml", "--seeds", 1, "-o", "{seed}.csv"]
    project.run(*call, code=1)
    row = manifest(project, "manifest.csv")[0] | {"status": "ok"}
    titles = ["seed", "status", "digest", "file", "inputs"]
    project.write("manifest.csv", ",".join(titles) + "\n" + ",".join(row[title] for title in titles))
    assert "(0 done before)" in project.run(*call, code=1).out


def test_the_other_outputs_are_kept_when_ffmpeg_fails(project: Project) -> None:
    project.write("a.toml", BALL)
    project.write("bin/ffmpeg", '#!/bin/sh\necho "$@"\nexit 1\n').chmod(0o755)
    said = project.run("run", "a.toml", "-o", "a.gif", "-o", "a.csv", "--fps", 60, env={"PATH": f"{project.path}/bin"}, code=3).err
    assert project.read("a.csv").count("ball") == 61
    rate = re.search(r"-framerate (\S+)", said)
    assert rate and 45 <= float(rate[1]) <= 50


def test_init_adds_to_a_gitignore_once(project: Project) -> None:
    project.write(".gitignore", "build")
    for _ in range(2):
        project.run("init")
    assert project.read(".gitignore") == "build\n*.trace.new\n"
