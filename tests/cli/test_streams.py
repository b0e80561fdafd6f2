"""Pipes, links and signals around the program."""

import os
import signal
from xml.etree import ElementTree

import pytest
from conftest import BALL, Project


@pytest.fixture(autouse=True)
def recorded(project: Project) -> None:
    project.write("scenes/a.toml", BALL)
    project.run("test", "--update")


@pytest.mark.parametrize("command", ["test", "batch scenes/a.toml --seeds 1..3 -o '{seed}.csv'", "bench --runs 1"])
def test_the_pool_waits_only_for_its_own_children(project: Project, command: str) -> None:
    done = project.shell(f"exec restep {command} > >(tee log)")
    assert done.returncode == 0 and "a.toml" in done.stdout


def test_the_pool_works_when_sigchld_is_ignored(project: Project) -> None:
    project.write("scenes/b.toml", BALL)
    said = project.run("test", "--update", preexec_fn=lambda: signal.signal(signal.SIGCHLD, signal.SIG_IGN)).out
    assert "2 passed" in said


def test_standard_streams_by_name_are_written_as_they_were_opened(project: Project) -> None:
    project.write("log", "earlier\n")
    assert project.shell("restep test --markdown /dev/stderr 2>>log").returncode == 0
    assert project.read("log").startswith("earlier\n## restep")
    for name in ("/dev/stdout", "/dev/fd/1"):
        assert project.run("test", "--json", name).json()["passed"] == 1
    assert project.shell("restep test --junit r.xml >&-").returncode == 0
    assert ElementTree.parse(project.path / "r.xml").find(".//testcase") is not None


def test_a_dangling_link_is_followed(project: Project) -> None:
    (project.path / "link.json").symlink_to("reports/real.json")
    project.run("test", "--json", "link.json")
    assert (project.path / "link.json").is_symlink() and "passed" in project.read("reports/real.json")


@pytest.mark.parametrize(
    "script",
    [
        "cat golden/a.trace | restep diff - scenes/a.toml",
        "cat golden/a.trace | restep show /dev/stdin",
        "restep diff golden/a.trace <(restep run scenes/a.toml -o -)",
        "restep diff golden/a.trace <(cat scenes/a.toml)",
        "mkfifo late; (sleep 0.5; cat golden/a.trace > late) & restep export late -o a.csv",
        "restep run scenes/a.toml --snapshot - --snapshot-at 9 | restep resume -",
    ],
)
def test_any_input_may_be_a_pipe(project: Project, script: str) -> None:
    done = project.shell(script)
    assert done.returncode == 0, done.stderr


def test_a_named_pipe_with_no_writer_is_an_error(project: Project) -> None:
    os.mkfifo(project.path / "never")
    assert "didn't open it" in project.run("show", "never", code=2).err


@pytest.mark.parametrize("edited", ["a", "b"])
def test_updating_a_linked_golden_loses_neither(project: Project, edited: str) -> None:
    project.write("scenes/b.toml", BALL)
    for ending in ("trace", "txt"):
        (project.path / f"golden/b.{ending}").symlink_to(f"a.{ending}")
    project.edit(f"scenes/{edited}.toml", "[0, 2]", "[0, 3]")
    assert "symbolic link" in project.run("test", f"scenes/{edited}.toml", "--update").err
    assert "2 passed" in project.run("test").out


def test_a_linked_folder_and_names_that_differ_in_case_get_warnings(project: Project) -> None:
    project.write("scenes/real/Jump.toml", BALL)
    project.write("scenes/real/jump.toml", BALL)
    assert "only in case" in project.run("test", "--update").err
    (project.path / "scenes/alias").symlink_to("real")
    result = project.run("test")
    assert "3 passed" in result.out and "this link leads to scenes/real" in result.err


@pytest.mark.heavy
def test_a_golden_is_on_disk_before_it_takes_its_name(project: Project) -> None:
    project.write("scenes/b.toml", BALL)
    done = project.shell("strace -f -o calls -e trace=fsync,rename,renameat,renameat2 restep test scenes/b.toml --update", {"ASAN_OPTIONS": "detect_leaks=0"})
    assert done.returncode == 0, done.stderr
    calls = [line for line in project.read("calls").splitlines() if "(" in line]
    rename = next(place for place, line in enumerate(calls) if "b.trace" in line)
    assert "fsync" in calls[rename - 1] and "fsync" in calls[rename + 1]


def test_reports_are_xml_that_jenkins_takes(project: Project) -> None:
    """The attributes are those that its junit-10.xsd allows."""
    project.write("b.toml", BALL.replace('"ball"', '"ba\uffffll"') + '[[expect]]\nname = "\uffff"\nthat = "t < 0"')
    project.run("test", "b.toml", "--junit", "r.xml", code=1)
    project.run("run", "b.toml", "-o", "b.svg", code=1)
    ElementTree.parse(project.path / "b.svg")
    counts = {"name", "time", "tests", "failures", "errors"}
    allowed = {"testsuites": counts, "testsuite": counts | {"skipped"}, "testcase": {"name", "time", "classname"}, "failure": {"type", "message"}}
    assert all(set(element.attrib) <= allowed[element.tag] for element in ElementTree.parse(project.path / "r.xml").iter())


def test_reports_are_written_though_standard_output_is_full(project: Project) -> None:
    project.write("scenes/b.toml", BALL)
    assert project.shell("restep test --update --junit r.xml > /dev/full").returncode == 3
    assert "b.toml" in project.read("r.xml")
