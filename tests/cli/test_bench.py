"""`restep bench`. Baselines are edited, not timed, so that no test depends on the machine's speed."""

import csv
import json
import statistics
from typing import Any

import pytest
from conftest import BALL, ROOT, Project

QUICK = ("--runs", 3, "--warmup", 0)


def write_baseline(project: Project, factors: list[float], **changes: str) -> None:
    """Its samples are these multiples of the true time."""
    project.write("ball.toml", BALL)
    report: dict[str, Any] = project.run("bench", "ball.toml", *QUICK, "--json", "-").json()
    row = report["scenes"][0]
    row["samples"] = [row["ms_per_second"] * factor for factor in factors]
    for key, value in changes.items():
        (report if key in report else row)[key] = value
    project.write("base.json", json.dumps(report))


def test_figures_follow_from_the_samples(project: Project) -> None:
    project.write("ball.toml", BALL)
    result = project.run("bench", "ball.toml", "--runs", 5, "--set", "frames=600", "--json", "-")
    (row,) = result.json()["scenes"]
    median = statistics.median(row["samples"])
    assert len(row["samples"]) == 5
    assert row["ms_per_second"] == median
    distance = statistics.median(abs(sample - median) for sample in row["samples"])
    assert row["spread"] == pytest.approx(1.4826 * distance / median)
    assert 0 < row["frame_ms_p50"] <= row["frame_ms_p99"] <= row["frame_ms_worst"]
    assert row["digest"] == project.run("run", "ball.toml", "--frames", 600, "--json", "-").json()["digest"]
    assert row["digest"] in result.err


def test_workload_and_worst_frame(project: Project) -> None:
    spawn = 'do = "spawn"\nat = 40\nrepeat = 300\nbody = { position = ["3 * i", 50], shape = "circle", radius = 1 }'
    project.write("burst.toml", f"{BALL}\n[[action]]\n{spawn}\n")
    project.write("rest.toml", BALL.replace("[0, 2]", "[0, 0.5]").replace("60", "300"))
    burst, rest = project.run("bench", ".", *QUICK, "--json", "-").json()["scenes"]
    assert (burst["worst_frame"], burst["bodies"], burst["awake"]) == (41, 302, 1)
    # It sleeps after half a second of the five.
    assert (rest["bodies"], rest["contacts"], rest["awake"]) == (2, 1, pytest.approx(0.1, abs=0.01))


@pytest.mark.parametrize(
    ("factors", "limit", "code", "words"),
    [
        ([0.01, 0.01, 0.01], 10, 1, "REGRESSION"),
        ([0.01, 0.01, 0.01], 1e7, 0, "ok"),
        ([100, 100, 100], 10, 0, "ok"),
    ],
)
def test_baseline(project: Project, factors: list[float], limit: float, code: int, words: str) -> None:
    write_baseline(project, factors)
    against = ("--baseline", "base.json", "--max-regression", limit)
    result = project.run("bench", "./ball.toml", *QUICK, *against, code=code)
    assert f"% {words}" in result.out
    assert "differ" not in result.out


def test_only_a_change_beyond_the_noise_is_a_regression(project: Project) -> None:
    write_baseline(project, [0.01, 100, 100])
    arguments = ("--baseline", "base.json", "--max-regression", 0, "--json", "-")
    result = project.run("bench", "ball.toml", *QUICK, *arguments)
    (row,) = result.json()["scenes"]
    assert row["noise"] > row["change"] > 1
    assert "but within the noise" in result.err


def test_baseline_says_what_differs(project: Project) -> None:
    write_baseline(project, [100], digest="0", machine="an abacus")
    project.write("new.toml", BALL)
    out = project.run("bench", ".", *QUICK, "--baseline", "base.json").out
    assert "different machine: an abacus" in out
    assert "ball.toml: the digest differs" in out
    assert "new.toml isn't in the baseline" in out


def test_a_broken_scene_is_one_row(project: Project) -> None:
    project.write("a.toml", (ROOT / "tests/data/bad-input/_explodes.toml").read_text())
    project.write("b.toml", BALL)
    project.write("c.toml", "frames = ")
    result = project.run("bench", ".", *QUICK, "--json", "-", code=3)
    assert [row["status"] for row in result.json()["scenes"]] == ["error", "pass", "error"]
    assert "c.toml:1:" in result.err


def test_names_stay_text_in_every_report(project: Project) -> None:
    name = "=<b>,|.toml"
    project.write(name, BALL)
    project.run("bench", name, *QUICK, "--csv", "r.csv", "--markdown", "r.md", "--html", "r.html")
    (row,) = csv.DictReader((project.path / "r.csv").read_text().splitlines())
    assert (row["scene"], row["frames"]) == ("'" + name, "60")
    assert "| =&#60;b&#62;,&#124;.toml |" in (project.path / "r.md").read_text()
    assert "=&lt;b&gt;,|.toml" in (project.path / "r.html").read_text()


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["--runs", "0"], "1 or more"),
        (["--max-regression", "5"], "needs --baseline"),
        (["--baseline", "other.json"], "a baseline is what"),
        (["--baseline", "empty.json"], "none of these scenes"),
        (["--baseline", "empty.json", "--json", "empty.json"], "input"),
        (["--csv", "ball.toml"], "input"),
        (["--set", "solver.substep=2"], "substeps"),
    ],
)
def test_refusals(project: Project, arguments: list[str], words: str) -> None:
    project.write("ball.toml", BALL)
    project.write("other.json", '{"scenes": []}')
    project.write("empty.json", '{"machine": "", "scenes": []}')
    assert words in project.run("bench", "ball.toml", *arguments, code=2).err
