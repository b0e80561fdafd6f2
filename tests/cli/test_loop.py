"""The options of `restep test` that serve the edit-and-run loop."""

import os
import select
import shutil
import subprocess
import time

import pytest
from conftest import BALL, RESTEP, Project

WRONG = '[[expect]]\nthat = "ball.y > 50"\n'


@pytest.fixture
def suite(project: Project) -> Project:
    for place, name in enumerate(("a", "b", "deep/c")):
        project.write(f"scenes/{name}.toml", BALL.replace("[0, 2]", f"[0, {2 + place}]"))
    project.run("test", "--update")
    return project


def test_failed_reruns_only_the_last_failures(suite: Project) -> None:
    suite.write("scenes/b.toml", suite.read("scenes/b.toml") + WRONG)
    quiet = suite.run("test", "-q", code=1).out
    assert "a.toml" not in quiet and "2 passed, 1 failed" in quiet
    suite.edit("scenes/b.toml", WRONG, "")
    assert "1 passed, 0 failed" in suite.run("test", "--failed").out


def test_durations_lists_the_slowest(suite: Project) -> None:
    assert suite.run("test", "-q", "--durations", 2).out.count(".toml") == 2


def test_a_mistake_in_a_shared_file_is_printed_once(project: Project) -> None:
    project.write("scenes/_shared.toml", "framez = 3")
    for name in "abcd":
        project.write(f"scenes/{name}.toml", 'include = "_shared.toml"' + BALL)
    result = project.run("test", code=2)
    assert (result.out + result.err).count("framez = 3") == 1


def test_a_moved_scene_takes_its_golden_along(suite: Project) -> None:
    golden = (suite.path / "golden/a.trace").read_bytes()
    (suite.path / "scenes/a.toml").rename(suite.path / "scenes/deep/z.toml")
    assert "moved" in suite.run("test", code=1).out
    suite.run("test", "--update")
    assert not (suite.path / "golden/a.trace").exists() and len((suite.path / "golden/deep/z.trace").read_bytes()) == pytest.approx(len(golden), abs=20)
    suite.run("test")


def test_prune_deletes_only_goldens_without_a_scene(suite: Project) -> None:
    (suite.path / "scenes/a.toml").unlink()
    result = suite.run("test", "--prune")
    assert "golden/a.trace" in result.out + result.err
    assert sorted(path.name for path in (suite.path / "golden").rglob("*.*")) == ["b.trace", "b.txt", "c.trace", "c.txt"]


def test_a_renamed_body_is_no_change_of_motion(suite: Project) -> None:
    suite.edit("scenes/a.toml", '"ball"', '"globe"')
    assert "the motion is unchanged" in suite.run("test", code=1).out
    suite.edit("scenes/a.toml", "restitution = 0.5", "restitution = 0.6")
    assert "the motion is unchanged" not in suite.run("test", code=1).out


def test_the_test_table(suite: Project) -> None:
    suite.write("scenes/a.toml", BALL + WRONG + '[test]\nskip = "waits for new art"')
    suite.write("scenes/new.toml", BALL + '[test]\nchecks = ["determinism"]')
    out = suite.run("test").out
    assert "waits for new art" in out and "1 skipped" in out
    suite.write("scenes/new.toml", BALL.replace("60", "100_000_000") + '[test]\ntimeout = 0.2\nchecks = ["determinism"]')
    assert "timed out after 0.2" in suite.run("test", "scenes/new.toml", code=3).out


def test_options_take_times(suite: Project) -> None:
    def dump(*options: object) -> str:
        return suite.run("run", "scenes/a.toml", "-o", "-", "--format", "csv", *options).out

    assert dump("--from", "0.5s", "--to", "1s", "--every", "0.1s") == dump("--from", 30, "--to", 60, "--every", 6)


def test_watch_survives_what_editors_do(suite: Project) -> None:
    with subprocess.Popen([RESTEP, "test", "--watch"], cwd=suite.path, env=suite.environment(), stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as watch:
        assert watch.stdout is not None
        pipe = watch.stdout.fileno()

        def wait_for(words: str) -> None:
            seen, deadline = "", time.monotonic() + 60
            while words not in seen:
                assert time.monotonic() < deadline and watch.poll() is None, seen
                if select.select([pipe], [], [], 0.1)[0]:
                    seen += os.read(pipe, 65536).decode()

        try:
            wait_for("3 passed")
            good = suite.read("scenes/a.toml")
            suite.write("scenes/.a.swap", good + WRONG).rename(suite.path / "scenes/a.toml")
            wait_for("2 passed, 1 failed")
            suite.write("scenes/a.toml", "frames = = 3")
            wait_for("a.toml:1:")
            suite.write("scenes/a.toml", good)
            wait_for("3 passed")
            shutil.rmtree(suite.path / "scenes/deep")
            wait_for("2 passed")
        finally:
            watch.kill()


def test_failed_finds_a_failing_scene_that_was_renamed(project: Project) -> None:
    for name in "ab":
        project.write(f"scenes/{name}.toml", 'expect = [{ always = "ball.y < 1" }]\n' + BALL)
    project.run("test", "--check", "expect", code=1)
    project.edit("scenes/a.toml", "< 1", "< 9")
    (project.path / "scenes/b.toml").rename(project.path / "scenes/c.toml")
    assert "1 passed, 1 failed" in project.run("test", "--failed", "--check", "expect", code=1).out
    assert "0 passed, 1 failed" in project.run("test", "--failed", "--check", "expect", code=1).out
