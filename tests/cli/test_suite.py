"""The pool of processes, shards and reports."""

import json
import os
import pty
import resource
import signal
import subprocess
import time
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import pytest
from conftest import BALL, RESTEP, ROOT, Project
from scenes import fault

ODD_NAME = "scenes/it's <b>&`odd|,%.toml"


@pytest.fixture
def mixed(project: Project) -> Project:
    for i in range(4):
        project.write(f"scenes/ok_{i}.toml", f'tags = ["t{i % 2}"]\n' + BALL.replace("60", str(90 - 20 * i)))
    project.write(ODD_NAME, BALL)
    project.run("test", "--update")
    project.edit(ODD_NAME, "[0, 2]", "[0, 3]")
    project.write("scenes/false.toml", BALL + '[[expect]]\nthat = "ball.y > 9"\n')
    project.write("scenes/invalid.toml", BALL + "frictoin = 1\n")
    return project


def untimed(path: Path) -> Any:
    report = json.loads(path.read_text())
    for scene in report["scenes"]:
        del scene["seconds"]
    return report


def test_results_do_not_depend_on_the_number_of_processes(mixed: Project) -> None:
    assert mixed.run("test", "-j", 1, code=2).out == mixed.run("test", "-j", 7, code=2).out


def test_the_json_report(mixed: Project) -> None:
    report = mixed.run("test", "--json", "-", code=2).json()
    assert (report["passed"], report["failed"]) == (4, 3)
    assert [scene["status"] for scene in report["scenes"]] == ["fail", "error", "fail", "pass", "pass", "pass", "pass"]
    assert report["scenes"][2]["difference"] == {"frame": 0, "body": "ball", "field": "y", "expected": 2, "actual": 3}
    assert report["scenes"][3]["checks"] == dict.fromkeys(["expect", "golden", "determinism", "continuation"], "pass")
    assert report["scenes"][3]["digest"] == mixed.run("run", "scenes/ok_0.toml", "--json", "-").json()["digest"]


def test_the_printed_command_reproduces_a_failure(mixed: Project) -> None:
    command = mixed.run("test", "--json", "-", code=2).json()["scenes"][2]["reproduce"]
    environment = mixed.environment({"PATH": f"{RESTEP.parent}:{os.environ['PATH']}"})
    again = subprocess.run(command, shell=True, cwd=mixed.path, env=environment, capture_output=True, text=True, check=False)
    assert again.returncode == 1 and f"FAIL {ODD_NAME}  golden" in again.stdout


def test_junit_markdown_html_and_annotations(mixed: Project) -> None:
    result = mixed.run("test", "--junit", "r.xml", "--markdown", "r.md", "--html", "pages", env={"GITHUB_ACTIONS": "true"}, code=2)
    suite = ElementTree.parse(mixed.path / "r.xml").getroot()[0]
    assert (suite.get("tests"), suite.get("failures"), suite.get("errors")) == ("7", "2", "1")
    assert suite[2].get("name") == ODD_NAME and "body.ball.position" in (suite[2][0].text or "")
    markdown = (mixed.path / "r.md").read_text()
    assert "4 passed, 3 failed" in markdown
    assert all(line.startswith("    ") for line in markdown.splitlines() if "<b>" in line)
    assert "::error file=scenes/false.toml,line=18," in result.out
    assert "::error file=scenes/it's <b>&`odd|%2C%25.toml,line=11," in result.out
    assert len(list((mixed.path / "pages").glob("*.html"))) == 3


def test_filters_tags_and_fail_fast(mixed: Project) -> None:
    assert mixed.run("test", "--list", "--filter", "ok_[", code=2).err.startswith("restep: error: no scene matches")
    assert mixed.run("test", "--list", "--filter", "ok_*", "--tag", "t1").out == "scenes/ok_1.toml\nscenes/ok_3.toml\n"
    assert mixed.run("test", "--fail-fast", code=1).out.endswith("0 passed, 1 failed, 6 not run\n")
    assert "did you mean `rollback`" in mixed.run("test", "--check", "rolback", code=2).err


def test_shards_merge_into_the_whole(mixed: Project) -> None:
    mixed.run("test", "--json", "whole.json", code=2)
    for i in (1, 2, 3):
        mixed.run("test", "--shard", f"{i}/3", "--json", f"{i}.json", code=None)
    mixed.run("merge", "3.json", "1.json", "2.json", "--json", "merged.json", code=2)
    assert untimed(mixed.path / "merged.json") == untimed(mixed.path / "whole.json")
    assert "shard 2/3 is missing" in mixed.run("merge", "1.json", "3.json", code=2).err
    assert "shard 1/3 is repeated" in mixed.run("merge", "1.json", "1.json", "2.json", "3.json", code=2).err
    mixed.edit("scenes/ok_0.toml", "[0, 2]", "[0, 4]")
    mixed.run("test", "--shard", "2/3", "--json", "2.json", code=None)
    assert "different suites" in mixed.run("merge", "1.json", "2.json", "3.json", code=2).err
    for shard in ("0/3", "4/3", "1", "a/b"):
        mixed.run("test", "--shard", shard, code=2)


@pytest.mark.parametrize(
    ("name", "said"), [("crash", "crashed"), ("hang", "timed out after 2 s"), ("memory", "out of memory"), ("assert", "the engine gave up")]
)
def test_a_scene_that_breaks_is_one_row(project: Project, name: str, said: str) -> None:
    project.write("scenes/a_long.toml", BALL)
    project.write("scenes/b_short.toml", BALL.replace("60", "10") + '[[expect]]\nthat = "ball.y < 2"')
    timeout = 2 if name == "hang" else 100
    result = project.run("test", "--check", "expect", "--timeout", timeout, env=fault(name), code=3)
    assert said in result.out and "PASS scenes/b_short.toml" in result.out


@pytest.mark.parametrize("jobs", [1, 2])
@pytest.mark.parametrize(("name", "said"), [("crash", "second run crashed"), ("memory", "second run ran out of memory"), ("hang", "timed out")])
def test_a_second_run_that_breaks_is_reported_and_ended(project: Project, name: str, said: str, jobs: int) -> None:
    project.write("scenes/a.toml", BALL)
    options = ["--set", "frames=400", "--check", "determinism,continuation", "-j", jobs, "--timeout", 2 if name == "hang" else 100]
    assert said in project.run("test", *options, env=fault(f"second_{name}"), code=3).out
    assert not [link for link in Path("/proc").glob("[0-9]*/cwd") if os.path.realpath(link) == str(project.path)]


@pytest.mark.skipif(Path("/proc/sys/kernel/randomize_va_space").read_text() == "0\n", reason="addresses aren't random here")
def test_every_scenes_second_run_has_other_addresses_than_its_first(project: Project) -> None:
    for name in "abc":
        project.write(f"scenes/{name}.toml", BALL)
    assert "0 passed, 3 failed" in project.run("test", "--check", "determinism", env=fault("address"), code=1).out


def test_second_runs_work_close_to_the_limit_of_open_files(project: Project) -> None:
    for i in range(90):
        project.write(f"scenes/{i}.toml", BALL)
    project.run("test", "--check", "continuation", "-j", 48, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (64, 64)))


def test_a_scene_that_blows_up_is_one_row(project: Project) -> None:
    project.write("scenes/a.toml", (ROOT / "tests/data/bad-input/_explodes.toml").read_text())
    project.write("scenes/b.toml", BALL)
    assert "1 passed, 1 failed" in project.run("test", "--update", code=3).out
    assert not (project.path / "golden/a.trace").exists()


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupt_leaves_no_child_and_no_file(project: Project, number: int) -> None:
    for name in "ab":
        project.write(f"scenes/{name}.toml", BALL)
    command = [str(RESTEP), "test", "-j", "2", "--update", "--json", "report.json"]
    with subprocess.Popen(command, cwd=project.path, env=project.environment(fault("hang"))) as test:
        children: list[str] = []
        while len(children) < 4:  # Two jobs, and the two servers of second runs.
            assert test.poll() is None
            time.sleep(0.01)
            children = [stat.parent.name for stat in Path("/proc").glob("[0-9]*/stat") if parent_in(stat) == test.pid]
        test.send_signal(number)
        assert test.wait(60) == -number
    assert not any(Path("/proc", child).exists() for child in children)
    assert [path.name for path in project.path.iterdir()] == ["scenes"]


def parent_in(stat: Path) -> int:
    try:
        return int(stat.read_text().rpartition(")")[2].split()[1])
    except OSError:
        return 0


def test_a_terminal_gets_a_bar_and_a_log_plain_lines(project: Project) -> None:
    project.write("scenes/a.toml", BALL)
    arguments = ["test", "--check", "expect", "--timeout", "0.3"]
    terminal, line = pty.openpty()
    environment = project.environment(fault("hang") | {"TERM": "xterm"})
    subprocess.run([RESTEP, *arguments], cwd=project.path, env=environment, stdout=line, stderr=line, check=False)
    shown = os.read(terminal, 65536)
    os.close(line)
    os.close(terminal)
    assert b"] 1/1 scenes" in shown and b"\x1b[1;31mERROR" in shown
    logged = project.run(*arguments, env=fault("hang"), code=3)
    assert "\x1b" not in logged.out + logged.err
    assert "\x1b[1;32mPASS" in project.run("test", "--check", "determinism", "--color", "always").out


@pytest.mark.parametrize("name", ["scenes/_ball.toml", "scenes/a.toml", "golden/a.trace", "golden/a.txt"])
def test_no_report_replaces_an_input(project: Project, name: str) -> None:
    project.write("scenes/_ball.toml", BALL)
    project.write("scenes/a.toml", 'include = "_ball.toml"')
    project.run("test", "--update")
    assert "overwrite an input" in project.run("test", "--junit", name, code=2).err
    project.run("test")
