"""`restep sweep`: its figures against known values, its ranking, and its reports."""

import csv
import json
import math
import tomllib
from typing import Any

import pytest
from conftest import BALL, ROOT, Project

ERRORS = ["max_penetration", "max_joint_error", "energy_gain", "position_error"]

CHAIN = """
frames = "5s"
joint = [
  { type = "revolute", b = "link_0", anchor = [0, 0] },
  { type = "revolute", repeat = 15, a = "link_{i}", b = "link_{i + 1}", anchor = ["i + 1", 0] },
]

[[body]]
name = "link_{i}"
repeat = 16
position = ["i + 0.5", 0]
shape = "box"
size = [1, 0.25]
density = "i == 15 ? 60 : 1"
"""
FALL = """
frames = "1s"
body = [{ name = "ball", shape = "circle", radius = 0.5 }]
"""


def sweep(project: Project, scene: str, *arguments: object, code: int = 0) -> Any:
    project.write("scene.toml", scene)
    return project.run("sweep", "scene.toml", "--runs", 1, *arguments, "--json", "-", code=code).json()


def column(report: Any, key: str) -> list[Any]:
    return [row[key] for row in report["rows"]]


def test_a_built_overlap(project: Project) -> None:
    scene = FALL.replace("}]", '}, { type = "static", position = [0, -0.8], shape = "circle", radius = 0.5 }]')
    still = ("--set", "world.gravity=[0, 0]", "--set", "solver.continuous=false")
    report = sweep(project, scene, "--vary", "solver.position_iterations=0,3", *still)
    stuck, freed = column(report, "max_penetration")
    assert stuck == pytest.approx(0.2, abs=1e-6)
    # Each iteration takes away a fifth of what is beyond the slop.
    assert freed == pytest.approx(0.005 + 0.195 * 0.8**3, abs=1e-6)


def test_a_stretched_joint(project: Project) -> None:
    scene = FALL + 'joint = [{ type = "revolute", b = "ball", anchor_a = [0.3, 0.4], anchor_b = [0, 0] }]'
    assert column(sweep(project, scene, "--vary", "solver.substeps=1"), "max_joint_error") == [pytest.approx(0.5)]
    late = sweep(project, scene, "--vary", "solver.substeps=1", "--from", "0.5s")
    assert column(late, "max_joint_error") == [pytest.approx(0, abs=1e-5)]


def test_a_bounce_above_one_gains_energy(project: Project) -> None:
    thrown = ("--set", "world.gravity=[0, 0]", "--set", "body.ball.velocity=[0, -4]")
    report = sweep(project, BALL, *thrown, "--vary", "body.ball.restitution=0.5,1.5")
    kinetic = math.pi * 0.5**2 * 4**2 / 2
    assert column(report, "energy_gain") == [0, pytest.approx(kinetic * (1.5**2 - 1), rel=1e-4)]


def test_position_error_of_a_free_fall(project: Project) -> None:
    """Semi-implicit Euler is g t h / 2 too low at time t, with steps of h."""
    report = sweep(project, FALL, "--vary", "solver.substeps=1,4,32")
    rms_time = math.sqrt(sum((frame / 60) ** 2 for frame in range(61)) / 61)
    wanted = [9.81 * rms_time / 2 / 60 * (1 / substeps - 1 / 32) for substeps in (1, 4, 32)]
    assert column(report, "position_error") == pytest.approx(wanted, rel=0.01)
    assert all(0 < chaos < 1e-5 for chaos in column(report, "chaos"))
    assert report["recommended"] is None


def test_the_reference_is_the_same_scene_at_the_same_times(project: Project) -> None:
    gravity = ("--vary", "world.gravity=[0, -1],[0, -20]", "--reference", "solver.substeps=1")
    assert column(sweep(project, FALL, *gravity), "position_error") == [0, 0]
    rates = sweep(project, FALL, "--vary", "solver.rate=30,50,120", "--reference", "solver.rate=120")
    slow, middle, same = column(rates, "position_error")
    assert 0.1 > slow > middle > same == 0


def test_a_heavy_chain_needs_substeps(project: Project) -> None:
    report = sweep(project, CHAIN, "--vary", "solver.substeps=1,4,16", "--require", "max_joint_error < 0.002")
    coarse, middle, fine = column(report, "max_joint_error")
    assert coarse > 4 * middle > 16 * fine > 0
    assert report["recommended"] == {"solver.substeps": 16}
    report = sweep(project, CHAIN, "--vary", "solver.substeps=1,4,16", "--require", "max_joint_error < 0.02")
    assert column(report, "requirements_pass") == [False, True, True]
    assert report["recommended"] == min(report["rows"][1:], key=lambda row: row["ms_per_second"])["settings"]
    none = sweep(project, CHAIN, "--vary", "solver.substeps=1", "--require", "max_joint_error < 1e-9", code=1)
    assert none["recommended"] is None


def test_expectations_decide_and_the_toml_can_be_pasted(project: Project) -> None:
    project.write("scene.toml", FALL + 'expect = [{ that = "ball.y > -4.92" }]\n')
    vary = ("--vary", "solver.substeps=1,8", "--vary", "body.ball.friction=0.5", "--vary", "seed=2")
    out = project.run("sweep", "scene.toml", "--runs", 1, *vary).out
    assert "row 1: scene.toml:4:" in out
    toml = out.split("the cheapest that passes.")[1]
    assert tomllib.loads(toml) == {"seed": 2, "solver": {"substeps": 8}}
    assert '# In the body "ball": friction = 0.5' in toml


def test_ranges_and_their_order(project: Project) -> None:
    report = sweep(project, FALL, "--vary", "solver.substeps=1..2,8", "--vary", "body.ball.friction=0.1..0.3:0.1")
    wanted = [{"solver.substeps": n, "body.ball.friction": f} for n in (1, 2, 8) for f in (0.1, 0.2, 0.3)]
    assert column(report, "settings") == wanted


def test_several_scenes_give_the_worst_of_each_error(project: Project) -> None:
    vary = ("--vary", "solver.substeps=2")
    alone = [sweep(project, scene, *vary)["rows"][0] for scene in (BALL, CHAIN)]
    project.write("scenes/ball.toml", BALL)
    project.write("scenes/chain.toml", CHAIN)
    (both,) = project.run("sweep", "scenes", *vary, "--runs", 1, "--json", "-").json()["rows"]
    assert [both[key] for key in ERRORS] == [max(row[key] for row in alone) for key in ERRORS]


def test_a_setting_that_blows_up_or_hangs_is_one_row(project: Project) -> None:
    far = ("--set", "body.ball.position=[0, -9990]", "--vary", "body.ball.gravity_scale=1,50")
    report = sweep(project, FALL, *far, "--require", "energy_gain < 1")
    assert report["recommended"] == {"body.ball.gravity_scale": 1}
    broken = report["rows"][1]
    assert "10 km" in broken["error"]
    assert (broken["ms_per_second"], broken["pareto"], broken["expectations_pass"]) == (None, False, False)
    endless = sweep(project, BALL, "--vary", "frames=1,100000000", "--timeout", 1)
    assert [error and "timed out" in error for error in column(endless, "error")] == [None, True]


def without_timings(report: Any) -> list[Any]:
    timed = {"ms_per_second", "spread", "outliers", "samples", "pareto"}
    return [{key: value for key, value in row.items() if key not in timed} for row in report["rows"]]


def test_shards_merge(project: Project) -> None:
    call = ("--vary", "solver.substeps=1..4", "--require", "solver.substeps == 3")
    whole = sweep(project, BALL, *call, "-j", 1)
    names = [f"{index}.json" for index in range(1, 6)]
    for index, name in enumerate(names, 1):
        project.write(name, json.dumps(sweep(project, BALL, *call, "--shard", f"{index}/5")))
    merged = project.run("merge", *reversed(names), "--json", "-", "--html", "sweep.html").json()
    assert without_timings(merged) == without_timings(whole)
    assert merged["recommended"] == whole["recommended"] == {"solver.substeps": 3}
    assert "<svg" in (project.path / "sweep.html").read_text()
    assert "shard 1/5 is missing" in project.run("merge", *names[1:], code=2).err
    assert "--junit" in project.run("merge", *names, "--junit", "r.xml", code=2).err
    project.write(names[0], json.dumps(sweep(project, FALL, *call, "--shard", "1/5")))
    assert "different suites" in project.run("merge", *names, code=2).err


def test_the_pareto_front_and_outliers(project: Project) -> None:
    report = sweep(project, FALL, "--vary", "solver.substeps=1..4", "--require", "pareto && max_penetration < 5")
    figures = [([1], 9, 1), ([2, 2.1, 1.9, 2, 50], 1, 2), ([3], 1, 2), ([4], 2, 1)]
    for row, (samples, penetration, gain) in zip(report["rows"], figures, strict=True):
        row.update(samples=samples, max_penetration=penetration, energy_gain=gain, position_error=0)
    project.write("edited.json", json.dumps(report))
    ranked = project.run("merge", "edited.json", "--json", "-").json()
    assert column(ranked, "pareto") == [True, True, False, True]
    assert column(ranked, "outliers") == [0, 1, 0, 0]
    assert ranked["recommended"] == {"solver.substeps": 2}


def test_values_stay_text_in_every_report(project: Project) -> None:
    files = ("--csv", "r.csv", "--markdown", "r.md", "--html", "r.html")
    report = sweep(project, BALL, "--vary", 'description="=<b>,|",plain', *files)
    first, _ = csv.DictReader((project.path / "r.csv").read_text().splitlines())
    assert first["description"] == "'=<b>,|"
    assert float(first["position_error"]) == report["rows"][0]["position_error"]
    assert "| =&#60;b&#62;,&#124; |" in (project.path / "r.md").read_text()
    page = (project.path / "r.html").read_text()
    assert "<b>" not in page
    assert "description = =&lt;b&gt;,|</title></circle>" in page


def test_chaos_marks_where_positions_mean_nothing(project: Project) -> None:
    pile = (ROOT / "bench/scenes/pile.toml", "--set", "params.size=30", "--reference", "solver.substeps=2")
    (row,) = project.run("sweep", *pile, "--vary", "solver.substeps=2", "--runs", 1, "--json", "-").json()["rows"]
    assert row["position_error"] == 0
    assert row["chaos"] > 1e-3


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["--vary", "solver.rate=30,60"], "scene.toml:2:10: error: `solver.rate` can't be varied"),
        (["--vary", "solver.substeps"], "KEY=VALUE"),
        (["--vary", "solver.substeps=1,,2"], "empty value"),
        (["--vary", "solver.substeps=1,1"], "twice"),
        (["--vary", "solver.substeps=1,0"], "--vary solver.substeps=0"),
        (["--vary", "seed=1", "--set", "solver.substeps=0"], "--set solver.substeps=0"),
        (["--vary", "seed=1", "--require", "max_joint_error"], "must compare"),
        (["--vary", "seed=1", "--require", "pareto && 2 * chaos"], "must compare"),
        (["--vary", "seed=1", "--require", "chaos < 1 || energy_gain"], "must compare"),
        (["--vary", "solver.substep=1"], "substeps"),
        (["--vary", "solver.substeps=4..1"], "rising"),
        (["--vary", "solver.substeps=1..4:0"], "rising"),
        (["--vary", "body.ball.friction=0.1..0.5"], "needs a step"),
        (["--vary", "seed=1..1e12"], "limit"),
        (["--vary", "seed=1..200", "--vary", "solver.substeps=1..200"], "limit"),
        (["--vary", "seed=1", "--vary", "seed=2"], "varied twice"),
        (["--vary", "seed=1", "--set", "seed=2"], "both"),
        (["--vary", "seed=1", "--require", "max_joint_eror < 1"], "did you mean `max_joint_error`"),
        (["--vary", "seed=1", "--require", "chaos <"], "--require chaos <"),
        (["--vary", "seed=1", "--require", "previous(chaos) < 1"], "running scene"),
        (["--vary", "seed=1", "--from", "9s"], "after this scene's last frame"),
        (["--vary", "seed=1", "--from", "soon"], "--from soon"),
        (["--vary", "seed=1", "--reference", "solver.substeps=0"], "--reference solver.substeps=0"),
        (["--vary", "seed=1", "--csv", "scene.toml"], "input"),
    ],
)
def test_refusals(project: Project, arguments: list[str], words: str) -> None:
    project.write("scene.toml", BALL)
    assert words in project.run("sweep", "scene.toml", *arguments, code=2).err


JUMP = (ROOT / "scenes/solver/jump.toml").read_text()


def test_an_objective_chooses_the_row_and_nothing_else_is_run(project: Project) -> None:
    """A throw at v under g is v^2 / 2g high and 2v / g long: 2.4 m and 0.8 s for this row."""
    project.write("scene.toml", JUMP)
    call = ["sweep", "scene.toml", "--vary", "params.gravity=20..40:5", "--vary", "params.speed=10..16"]
    report = project.run(*call, "--minimize", "abs(top - 2.3) + abs(air - 0.8)", "--json", "-", "--csv", "rows.csv").json()
    assert report["recommended"] == {"params.gravity": 30, "params.speed": 12}
    assert set(column(report, "ms_per_second") + column(report, "position_error")) == {None}
    row = next(csv.DictReader(project.read("rows.csv").splitlines()))
    assert float(row["top"]) == report["rows"][0]["values"]["top"] == pytest.approx(10**2 / 40, rel=0.05)
    highest = [*call, "--maximize", "top", "--require", "air < 1"]
    for index in (1, 2):
        project.run(*highest, "--shard", f"{index}/2", "--json", f"{index}.json")
    for said in (project.run(*highest).out, project.run("merge", "1.json", "2.json").out):
        assert "gravity = 30\nspeed = 15" in said and said.splitlines()[2].split()[:2] == ["row", "verdict"]
        assert "energy_gain" not in said and "ms/s" not in said


def test_several_scenes_give_the_largest_value_and_each_failure(project: Project) -> None:
    for name, speed in (("a", 5), ("b", 9)):
        project.write(f"scenes/{name}.toml", FALL + f'probes = {{ top = "{speed}", awake = "7" }}\nexpect = [{{ that = "top < 0" }}]')
    result = project.run("sweep", "--vary", "seed=1", "--minimize", "top + final.awake", "--json", "-", code=1)
    (row,) = result.json()["rows"]
    assert (row["objective"], [scene["values"]["top"] for scene in row["scenes"]]) == (16, [5, 9])
    assert "row 1: scenes/a.toml" in result.err and "row 1: scenes/b.toml" in result.err


@pytest.mark.parametrize(("objective", "code", "words"), [("tpo", 2, "did you mean `top`"), ("3", 2, "same for every row"), ("sqrt(-top)", 1, "misses a value")])
def test_an_objective_that_ranks_nothing_recommends_nothing(project: Project, objective: str, code: int, words: str) -> None:
    project.write("scene.toml", JUMP)
    result = project.run("sweep", "scene.toml", "--vary", "params.speed=10,11", "--minimize", objective, code=code)
    assert words in result.out + result.err


def test_each_scene_must_meet_a_requirement_and_the_worst_gives_the_objective(project: Project) -> None:
    for name, score in (("low", "10 - h"), ("high", "20 + h")):
        project.write(f"{name}.toml", f'frames = 1\nparams.h = 0\nprobes.score = "{score}"\nbody = [{{ mass = 1 }}]')
    command = ("sweep", "low.toml", "high.toml", "--vary", "params.h=3,4", "--maximize", "score")
    assert "row 1, with the greatest score of those that pass, 7" in project.run(*command).out
    assert "(score is 6)" in project.run(*command, "--require", "score > 8", code=1).out
