"""`restep record`, and scenes with a [program]."""

import contextlib
import csv
import json
import os
import shutil
import signal
import struct
import subprocess
import time
from pathlib import Path

import pytest
from conftest import RESTEP, ROOT, Project

PROGRAMS = RESTEP.parent / "programs"
ALLOW = "--allow-programs"


def bits(path: Path) -> dict[tuple[str, str], bytes]:
    fields = ("x", "y", "angle", "vx", "vy", "omega")
    with path.open() as file:
        return {(row["frame"], row["body"]): struct.pack("6f", *(float(row[f]) for f in fields)) for row in csv.DictReader(file)}


def program_scene(*command: object, rest: str = "") -> str:
    return f"[program]\ncommand = {json.dumps(list(map(str, command)))}\n{rest}"


def misbehaving(project: Project) -> Path:
    return Path(shutil.copy(PROGRAMS / "misbehaving", project.path))


def processes_of(program: Path) -> list[Path]:
    found = []
    for pid in filter(str.isdigit, os.listdir("/proc")):
        with contextlib.suppress(OSError):  # It may end while we look.
            if os.readlink(f"/proc/{pid}/exe") == os.path.realpath(program):
                found.append(Path("/proc", pid))
    return found


@pytest.mark.parametrize("name", ["workshop", "callbacks"])
def test_the_trace_and_the_scene_equal_the_programs_own_log(project: Project, name: str) -> None:
    subprocess.run(PROGRAMS / name, env={"GAME_LOG": project.path / "alone.csv"}, check=True)
    result = project.run("record", "-o", "a.toml", "-o", "a.trace", "--json", "-", "--", PROGRAMS / name, env={"GAME_LOG": "log.csv"})
    assert result.json()["replays"] is True
    assert project.read("log.csv") == project.read("alone.csv")
    project.run("export", "a.trace", "-o", "traced.csv")
    project.run("run", "a.toml", "-o", "replayed.csv")
    assert bits(project.path / "log.csv") == bits(project.path / "traced.csv") == bits(project.path / "replayed.csv")
    project.run("diff", "a.trace", "a.toml")
    project.run("test", "a.toml", "--check", "continuation,rollback")


@pytest.mark.parametrize("seed", range(int(os.environ.get("RESTEP_SEEDS", "8"))))
def test_random_calls_replay_and_continue(project: Project, seed: int) -> None:
    result = project.run("record", "-o", "a.toml", "--", PROGRAMS / "random_game", seed, code=None)
    if "the solver blew up" in result.err:
        pytest.skip("this game blows up by itself")
    assert "replays bit for bit" in result.out
    project.run("test", "a.toml", "--check", "rollback")


def test_a_changed_jump_is_blamed_on_the_game(project: Project) -> None:
    game = project.write("game", f"#!/bin/sh\nexec {PROGRAMS}/workshop $(cat jump)\n")
    game.chmod(0o755)
    project.write("jump", "12")
    project.write("a.toml", program_scene("./game", rest='[[expect]]\nevent = "contact_begin"\na = "body_5"\nb = "body_0"\n'))
    project.run("test", "a.toml", ALLOW, "--update")
    checks = project.run("test", "a.toml", ALLOW, "--check", "all").out
    assert "PASS" in checks and "rollback: skipped" in checks
    project.write("jump", "12.01")
    report = project.run("test", "a.toml", ALLOW, code=1).out
    assert "frame 71 " in report and "body_5: impulse = [0, 12.01]; golden has body_5: impulse = [0, 12]" in report
    project.run("accept", "a.toml")
    project.run("test", "a.toml", ALLOW)


def test_another_answer_to_the_same_calls_is_blamed_on_the_engine(project: Project) -> None:
    project.write("a.toml", program_scene(PROGRAMS / "callbacks"))
    project.run("test", "a.toml", ALLOW, "--update")
    project.write("sine.cpp", '#include <cmath>\nextern "C" void sincosf(float a, float* s, float* c) noexcept { *s = a; *c = 1 - a * a / 2; }')
    subprocess.run(["g++", "-shared", "-fPIC", "sine.cpp", "-o", "sine.so"], cwd=project.path, check=True)
    project.write("a.toml", program_scene("sh", "-c", f"LD_PRELOAD=$LD_PRELOAD:./sine.so {PROGRAMS}/callbacks"))
    assert "the engine gave another answer" in project.run("test", "a.toml", ALLOW, "--check", "golden", code=1).out


def test_a_game_that_orders_by_address_always_fails(project: Project) -> None:
    project.write("a.toml", program_scene(PROGRAMS / "flaky", rest=""))
    for _ in range(20):
        assert "another heap" in project.run("test", "a.toml", ALLOW, "--check", "determinism", "--set", "frames=2", code=1).out


@pytest.mark.parametrize(
    ("fault", "code", "words", "frames"),
    [
        ("crash", 3, "crashed: Aborted", 20),
        ("hang", 3, "timed out after 2 s", 20),
        ("fork", 0, "forked", 40),
        ("pause", 0, "paused at frame 21", 40),
        ("vary", 1, "it was 0.01 s, and is 0.02 s at frame 21", 40),
        ("shift", 1, "at frame 21, it called ShiftOrigin", 40),
    ],
)
def test_a_misbehaving_program_loses_nothing(project: Project, fault: str, code: int, words: str, frames: int) -> None:
    game = misbehaving(project)
    timeout = 2 if fault == "hang" else 60
    result = project.run("record", "-o", "a.trace", "-o", "a.toml", "--timeout", timeout, "--", game, fault, code=code)
    assert words in result.out + result.err
    assert project.run("export", "a.trace", "-o", "-").out.splitlines()[-1].startswith(f"{frames},")
    assert ("replays bit for bit" in result.out) == (code != 1)
    assert processes_of(game) == []


def test_nothing_to_record_is_explained(project: Project) -> None:
    assert "restep::tap" in project.run("record", "--", misbehaving(project), "idle", code=2).err
    assert "did you mean `./misbehaving`" in project.run("record", "--", "misbehaving", code=2).err


@pytest.mark.parametrize(
    ("event", "a", "b", "said"),
    [
        ("contact_begin", "ball", "coin", "`coin` was always a sensor"),
        ("contact_begin", "wheel", "floor", "neither side was ever dynamic"),
        ("sensor_begin", "ball", "floor", "neither side was ever a sensor"),
        ("sensor_begin", "wheel", "coin", "sensors need a dynamic body"),
        ("contact_begin", "ball", "ball", "nothing meets itself"),
        ("sensor_begin", "ball", "coin", "1 sensor_begin event matched"),
        ("contact_begin", "ball", "wheel", ""),
    ],
)
def test_forbidding_an_event_that_the_program_cannot_have_fails(project: Project, event: str, a: str, b: str, said: str) -> None:
    project.write("a.toml", program_scene(PROGRAMS / "coin", 0.5, 1, rest=f'[[expect]]\nevent = "{event}"\na = "{a}"\nb = "{b}"\ncount = 0'))
    assert said in project.run("test", "a.toml", ALLOW, "--check", "expect", code=1 if said else 0).out


def test_a_changed_constant_is_named_with_both_values(project: Project) -> None:
    project.write("a.toml", program_scene(PROGRAMS / "coin", 0.01, 1))
    project.run("test", "a.toml", ALLOW, "--update")
    project.write("a.toml", program_scene(PROGRAMS / "coin", 0.02, 1))
    assert "of ball: spawn with friction = 0.02; golden has friction = 0.01" in project.run("test", "a.toml", ALLOW, code=1).out
    project.write("a.toml", program_scene(PROGRAMS / "coin", 0.01, 2))
    assert "largest turn 1.5 rad (wheel, frame 90)" in project.run("test", "a.toml", ALLOW, code=1).out


def test_names_worlds_and_the_last_frame(project: Project) -> None:
    result = project.run("record", "-o", "-", "--frames", 10, "--", misbehaving(project), "none")
    assert [line.split(",")[:3] for line in result.out.splitlines()[-2:]] == [["10", "0.1", "ball"], ["10", "0.1", "ball_1"]]
    assert "the game's own words" in result.err
    assert project.run("record", "--world", 0, "--json", "-", "--", "./misbehaving", "two_worlds").json()["bodies"] == 1


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_an_interrupt_ends_the_program(project: Project, number: int) -> None:
    game = misbehaving(project)
    with subprocess.Popen([RESTEP, "record", "-o", "a.toml", "--", "sh", "-c", f"{game} hang; :"], cwd=project.path) as running:
        while not (project.path / "hanging").exists():
            time.sleep(0.01)
        running.send_signal(number)
    for _ in range(500):
        if processes_of(game):
            time.sleep(0.01)
    assert processes_of(game) == []
    assert number == signal.SIGKILL or "frames = 20" in project.read("a.toml")


def test_a_damaged_table_keeps_the_frames_before_it(project: Project) -> None:
    project.write("t.csv", "frame,body,y\n0,a,1\n1,a,2\n2,a,3\n3,a,oops\n")
    assert ":5:" in project.run("record", "--table", "-o", "a.csv", "--", "cat", "t.csv", code=2).err
    assert len(project.read("a.csv").splitlines()) == 3
    endless = "echo frame,body,y; i=1; while echo $i,a,0; do i=$((i + 1)); done"
    assert project.run("record", "--table", "--frames", 50, "--json", "-", "--", "sh", "-c", endless).json()["frames"] == 50


def test_no_program_starts_unasked(project: Project) -> None:
    project.write("a.toml", program_scene("sh", "-c", "touch started; printf 'frame,body,x\\n0,a,1\\n1,a,2\\n'", rest="table = true\n"))
    project.run("test", "a.toml", ALLOW, "--update")
    (project.path / "started").unlink()
    for command in (["run", "a.toml"], ["test", "a.toml"], ["diff", "golden/a.trace", "a.toml"]):
        result = project.run(*command, code=2)
        assert ALLOW in result.out + result.err
    project.run("validate", "a.toml", ALLOW)
    project.run("diff", "golden/a.trace", "golden/a.trace", ALLOW, "--tolerance", "position=1", "--tolerance", "event_frames=2")
    project.run("export", "golden/a.trace", ALLOW, "-o", "a.html")
    project.run("show", "golden/a.trace", ALLOW)
    project.run("resume", "golden/a.trace", ALLOW, code=2)
    assert not (project.path / "started").exists()
    assert "can't be saved in a snapshot" in project.run("run", "a.toml", ALLOW, "--snapshot", "a.snap", code=2).err


@pytest.mark.parametrize(
    ("rest", "code", "words"),
    [
        ('[[expect]]\nevent = "contact_begin"\na = "bal"\ncount = 0', 1, "never had a body or joint `bal`"),
        ('[[expect]]\nthat = "ball.y < 0"\nat = 41', 1, "the program ended at frame 40"),
        ('[[expect]]\nthat = "ball.y < 0"\nat = "0.1s"', 2, "steps 100 times a second"),
        ('[[expect]]\nthat = "near(ball.vy, -10 * t, 1e-4) && t == 0.4"', 0, "1 passed"),
        ('[[expect]]\nalways = "ball.contacts == 0"', 2, "can't be judged"),
        ('[[expect]]\nevent = "break"\ncount = 0', 2, "can't be judged"),
        ("[[body]]\nmass = 1", 2, "doesn't go with [program]"),
    ],
)
def test_a_programs_expectations_never_pass_unjudged(project: Project, rest: str, code: int, words: str) -> None:
    project.write("a.toml", program_scene(misbehaving(project), "none", rest=rest))
    result = project.run("run", "a.toml", ALLOW, code=code)
    assert words in result.out + result.err


@pytest.mark.heavy
def test_a_rapier_program_is_guarded(project: Project) -> None:
    def write(restitution: float) -> None:
        rest = 'table = true\n[[expect]]\neventually = "ball.vy > 1"\n'
        project.write("a.toml", program_scene("node", ROOT / "tests/programs/rapier_ball.js", restitution, rest=rest))

    write(0.8)
    project.run("test", "a.toml", ALLOW, "--update")
    project.run("test", "a.toml", ALLOW)
    write(0.81)
    assert "ball.vy is" in project.run("test", "a.toml", ALLOW, code=1).out
