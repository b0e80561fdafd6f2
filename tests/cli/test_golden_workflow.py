import os
import pty
import random
import signal
import subprocess
import time
from collections.abc import Callable

import pytest
from conftest import BALL, RESTEP, Project

SCENE = "scenes/a/ball.toml"
GOLDEN = "golden/a/ball.trace"


@pytest.fixture
def recorded(project: Project) -> Project:
    project.write(SCENE, BALL)
    project.run("test", "--update")
    return project


@pytest.fixture
def changed(recorded: Project) -> Project:
    recorded.edit(SCENE, "restitution = 0.5", "restitution = 0.7")
    return recorded


def files(project: Project) -> dict[str, bytes]:
    return {str(path.relative_to(project.path)): path.read_bytes() for path in project.path.glob("golden/**/*") if path.is_file()}


def test_a_missing_golden_fails_until_it_is_recorded(project: Project) -> None:
    project.write(SCENE, BALL)
    project.write("scenes/_include.toml", "not a scene")
    project.write("scenes/_parts/part.toml", "not a scene")
    assert "there is no golden golden/a/ball.trace" in project.run("test", code=1).out
    assert "UPDATED scenes/a/ball.toml" in project.run("test", "--update").out
    assert sorted(files(project)) == [GOLDEN, "golden/a/ball.txt"]
    assert project.run("test").out == "PASS scenes/a/ball.toml\n1 passed, 0 failed\n"


def test_a_golden_is_the_same_from_any_folder_and_holds_no_path(recorded: Project) -> None:
    before = files(recorded)
    (recorded.path / GOLDEN).unlink()
    Project(recorded.path / "scenes/a").run("test", "ball.toml", "--update")
    assert files(recorded) == before
    Project(recorded.path.parent).run("test", recorded.path / "scenes")


def test_goldens_outside_a_scenes_folder_and_in_a_chosen_one(project: Project) -> None:
    project.write("one/ball.toml", BALL)
    project.write("two/ball.toml", BALL)
    project.run("test", "one", "two", "--update")
    assert (project.path / "two/golden/ball.trace").exists()
    assert "would share the golden" in project.run("test", "one", "two", "--golden", "both", code=2).err


def test_update_touches_no_golden_that_matches(recorded: Project) -> None:
    before = (recorded.path / GOLDEN).stat()
    recorded.edit(SCENE, "frames = 60", "frames = 60  # A remark.")
    recorded.run("test", "--update")
    after = (recorded.path / GOLDEN).stat()
    assert (after.st_ino, after.st_mtime_ns) == (before.st_ino, before.st_mtime_ns)


@pytest.mark.parametrize("checks", ["default", "golden"])
def test_a_run_that_fails_another_check_is_never_recorded(changed: Project, checks: str) -> None:
    before = files(changed)
    changed.write(SCENE, (changed.path / SCENE).read_text() + '[[expect]]\nthat = "ball.y > 9"\n')
    assert "the run fails another check" in changed.run("test", "--check", checks, "--update", code=1).out
    changed.run("test", "--check", checks, code=1)
    assert files(changed) == before


def test_a_run_with_set_is_recorded_only_in_its_own_folder(recorded: Project) -> None:
    before = files(recorded)
    assert "--golden" in recorded.run("test", "--update", "--set", "solver.substeps=2", code=2).err
    assert "solver.substeps 1 -> 2" in recorded.run("test", "--set", "solver.substeps=2", code=1).out
    recorded.run("test", "--update", "--set", "solver.substeps=2", "--golden", "fine")
    recorded.run("test", "--set", "solver.substeps=2", "--golden", "fine")
    assert files(recorded) == before


def test_accept_takes_the_new_golden(changed: Project) -> None:
    changed.run("test", code=1)
    assert GOLDEN + ".new" in files(changed)
    changed.run("accept")
    assert GOLDEN + ".new" not in files(changed)
    assert "warning" not in changed.run("test").out


def test_a_stale_new_golden_is_refused_and_a_pass_removes_it(changed: Project) -> None:
    changed.run("test", code=1)
    changed.edit(SCENE, "restitution = 0.7", "restitution = 0.5")
    assert "stale" in changed.run("accept", code=2).err
    changed.run("test")
    assert GOLDEN + ".new" not in files(changed)


def test_ci_leaves_no_new_file_and_a_laptop_accepts_what_it_saw(changed: Project) -> None:
    before = files(changed)
    changed.run("test", "--actual", "seen", env={"CI": "true"}, code=1)
    assert files(changed) == before
    changed.run("accept", "--from", "seen")
    changed.run("test")


@pytest.mark.parametrize(("answer", "passes", "waits"), [("a", True, False), ("r", False, False), ("s", False, True)])
def test_review_on_a_terminal(changed: Project, answer: str, passes: bool, waits: bool) -> None:
    changed.run("test", code=1)
    terminal, line = pty.openpty()
    environment = changed.environment({"TERM": "xterm"})
    with subprocess.Popen([RESTEP, "review"], cwd=changed.path, env=environment, stdin=line, stdout=line, stderr=line) as review:
        os.close(line)
        shown = b""
        while b"[q]uit?" not in shown:
            shown += os.read(terminal, 4096)
        os.write(terminal, f"what?\n{answer}\n".encode())
        assert review.wait(60) == 0
    os.close(terminal)
    assert b"body.ball.restitution 0.5 -> 0.7" in shown and b"\x1b[" in shown
    assert (GOLDEN + ".new" in files(changed)) == waits
    changed.run("test", code=0 if passes else 1)


def test_an_orphaned_golden_fails_only_a_whole_run_and_stays(recorded: Project) -> None:
    recorded.write("golden/gone.trace", files(recorded)[GOLDEN])
    for extra in ([], ["--update"], ["--shard", "2/2"]):
        assert "golden/gone.trace is an orphaned golden" in recorded.run("test", *extra, code=1).out
    recorded.run("test", "--filter", "ball")
    recorded.run("test", SCENE)
    assert "golden/gone.trace" in files(recorded)


@pytest.mark.parametrize(
    ("damage", "said"),
    [
        (lambda data: data.replace(b"\r\n", b"\n"), "line ends were converted"),
        (lambda data: data.replace(b"\n", b"\r\n"), "line ends were converted"),
        (lambda data: b"version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 9\n", "Git LFS pointer"),
        (lambda data: b"<<<<<<< HEAD\n" + data + b"\n=======\n" + data + b"\n>>>>>>> other\n", "conflict markers"),
        (lambda data: b"", "empty"),
    ],
)
def test_damage_by_git_is_named_and_update_mends_it(recorded: Project, damage: Callable[[bytes], bytes], said: str) -> None:
    before = files(recorded)
    recorded.write(GOLDEN, damage(before[GOLDEN]))
    assert said in recorded.run("test", code=2).out
    recorded.run("test", "--update")
    assert files(recorded) == before


def test_a_summary_may_have_crlf_but_no_conflict(recorded: Project) -> None:
    summary = files(recorded)["golden/a/ball.txt"]
    recorded.write("golden/a/ball.txt", summary.replace(b"\n", b"\r\n"))
    assert "warning" not in recorded.run("test").out
    recorded.write("golden/a/ball.txt", b"<<<<<<< HEAD\n" + summary)
    assert "conflict markers" in recorded.run("test", code=2).out
    recorded.run("test", "--update")
    assert files(recorded)["golden/a/ball.txt"] == summary


def test_killed_in_mid_update_each_golden_is_old_or_new(project: Project) -> None:
    def set_scenes(restitution: float) -> None:
        for i in range(6):
            project.write(f"scenes/{i}.toml", BALL.replace("restitution = 0.5", f"restitution = {restitution}"))

    set_scenes(0.5)
    project.run("test", "--update")
    old = files(project)
    set_scenes(0.7)
    started = time.monotonic()
    project.run("test", "--update")
    duration = time.monotonic() - started
    new = files(project)
    chance = random.Random(1)
    for _ in range(12):
        for name, content in old.items():
            project.write(name, content)
        with subprocess.Popen([RESTEP, "test", "--update"], cwd=project.path, env=project.environment(), stdout=subprocess.DEVNULL) as update:
            time.sleep(chance.uniform(0, duration))
            update.send_signal(chance.choice([signal.SIGKILL, signal.SIGINT, signal.SIGTERM]))
        for name in old:
            assert (project.path / name).read_bytes() in (old[name], new[name])
