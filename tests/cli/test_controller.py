"""`--controller`: a user's program as the source of a run's inputs."""

import csv
import json
import subprocess
import sys

import pytest
from conftest import RESTEP, Project

CART = """
frames = 20
stop_when = "cart.x > 99"
input = { push = { range = [-1, 1] }, horn = { values = [0, 1] } }
vars.pushed = 0
probes = { gap = "eye.distance", step = "cart.x - previous(cart.x)", echo = "2 * push" }
query = [{ name = "eye", type = "ray", origin = ["cart.x + 0.6", 0], direction = [1, 0], distance = 999 }]
action = [
  { from = 0, do = "impulse", target = "cart", value = ["push", 0] },
  { from = 0, do = "assign", values = { pushed = "pushed + push" } },
  { at = 4, do = "destroy", target = "spare" },
]
body = [
  { name = "cart", shape = "circle", radius = 0.5, mass = 1, gravity_scale = 0 },
  { name = "spare", mass = 1, position = [0, -9] },
  { name = "wall", type = "static", shape = "box", size = [1, 9], position = [50, 0] },
]
expect = [{ that = "cart.vx > 0" }]
"""
POLICY = """
import json, os, sys
with open(f"seen-{os.getpid()}.jsonl", "w") as seen:
    for line in sys.stdin:
        seen.write(line)
        state = json.loads(line)
        if not state["done"]:
            print(json.dumps({"push": 1 / (state["frame"] + state["seed"] + 3)} if state["frame"] % 2 == 0 else {}), flush=True)
"""


def controller(project: Project, code: str) -> list[str]:
    project.write("a.toml", CART)
    project.write("my policy.py", code)
    return ["--controller", f"{sys.executable} 'my policy.py'"]


def lines_seen(project: Project) -> list[dict]:
    return [json.loads(line) for path in project.path.glob("seen-*") for line in path.read_text().splitlines()]


def test_an_answer_is_that_frames_input_and_the_probes_file_replays_it(project: Project) -> None:
    summary = project.run("run", "a.toml", *controller(project, POLICY), "--probes", "log.csv", "--json", "-").json()
    rows = list(csv.DictReader(project.read("log.csv").splitlines()))
    assert [float(row["push"]) for row in rows[:4]] == [1 / 3, 1 / 3, 1 / 5, 1 / 5]
    assert project.run("run", "a.toml", "--inputs", "log.csv", "--json", "-").json() == summary
    seen = lines_seen(project)
    assert [(line["frame"], line["done"]) for line in seen] == [(frame, frame == 20) for frame in range(21)]
    assert seen[-1]["status"] == "ok" and seen[-1]["values"]["pushed"] == summary["values"]["pushed"]
    assert list(seen[0]["bodies"]) == ["cart", "spare"] and seen[1]["bodies"]["cart"]["vx"] == pytest.approx(1 / 3)
    # The ray and `previous` are those of this frame, and the input is the one before the answer.
    assert [seen[2]["values"][name] for name in ("gap", "step", "echo")] == [float(rows[2]["gap"]), float(rows[2]["step"]), 2 / 3]


def test_events_between_two_decisions_are_kept(project: Project) -> None:
    project.run("run", "a.toml", *controller(project, POLICY), "--decide-every", 8)
    seen = lines_seen(project)
    assert [line["frame"] for line in seen] == [0, 8, 16, 20]
    assert [[(event["type"], event["a"]) for event in line["events"]] for line in seen] == [[], [("destroy", "spare")], [], []]


def test_one_controller_serves_many_seeds_and_may_finish_its_own_files(project: Project) -> None:
    call = ["batch", "a.toml", "--seeds", "1..12", "-j", 2, "-o", "out/{seed}.csv", *controller(project, POLICY)]
    assert "12 ok" in project.run(*call).out
    assert len(list(project.path.glob("seen-*"))) <= 2
    assert sorted(line["seed"] for line in lines_seen(project) if line["done"]) == list(range(1, 13))
    project.edit("my policy.py", '"push": 1', '"push": -1')
    assert "(0 done before): 0 ok" in project.run(*call, code=1).out


def test_run_speaks_on_its_own_standard_streams(project: Project) -> None:
    project.write("a.toml", CART)
    command = [RESTEP, "run", "a.toml", "--controller", "-"]
    done = subprocess.run(command, cwd=project.path, input='{"push": -1}\n' * 20, capture_output=True, text=True, check=False)
    last = json.loads(done.stdout.splitlines()[-1])
    assert (done.returncode, last["status"], last["failed"], len(done.stdout.splitlines())) == (1, "fail", ["cart.vx > 0"], 21)


@pytest.mark.parametrize(
    ("answer", "words"),
    [
        ("sys.exit(7)", 'ended with status 7, with no answer to `{"seed":0,"frame":3,'),
        ("sys.exit(0)", "closed its output"),
        ("continue", "gave no answer within 1 s"),
        ("print('hello', flush=True)", "answered `hello`"),
        ("print('[1]', flush=True)", "an object of inputs"),
        ("print('{\"psuh\": 1}', flush=True)", "did you mean `push`"),
        ("print('{\"push\": 2}', flush=True)", "must be from -1 to 1"),
        ("print('{\"horn\": 0.5}', flush=True)", "must be one of 0, 1"),
        ("print('{\"push\": NaN}', flush=True)", "answered `{"),
        ("print('{\"push\": null}', flush=True)", "must be a number"),
        ("os.write(1, b'{}\\n{}\\n')", "answers nothing"),
        ("os.write(1, b'x' * 3_000_000)", "more than 1 MiB"),
    ],
)
def test_a_controller_that_misbehaves_ends_the_run_with_its_line(project: Project, answer: str, words: str) -> None:
    code = f"import os, sys\nfor frame, line in enumerate(sys.stdin):\n  if frame != 3: print('{{\"push\": 1}}', flush=True)\n  else: {answer}"
    assert words in project.run("run", "a.toml", *controller(project, code), "--answer-timeout", 1, code=3).err


def test_a_batch_goes_on_after_a_crash_and_notices_an_answer_to_the_last_line(project: Project) -> None:
    crashing = POLICY.replace("        if not", '        assert (state["seed"], state["frame"]) != (2, 5)\n        if not')
    assert "2 ok, 0 failed an expectation, 1 in error" in project.run("batch", "a.toml", "--seeds", "1..3", "-j", 1, *controller(project, crashing), code=3).out
    eager = "import sys\nfor line in sys.stdin: print('{\"push\": 1}', flush=True)"
    assert "answers nothing" in project.run("batch", "a.toml", "--seeds", "1..9", "-j", 1, *controller(project, eager), code=3).err


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["--controller", "no-such-program"], "no such program"),
        (["--controller", "cat $(touch ran)"], "isn't a plain command"),
        (["--controller", "cat; touch ran"], "isn't a plain command"),
        (["--controller", "cat", "--inputs", "random"], "both give the inputs"),
        (["--controller", "-", "-o", "-"], "no other output"),
        (["--decide-every", "2"], "need --controller"),
    ],
)
def test_a_wrong_call_runs_nothing(project: Project, options: list[str], words: str) -> None:
    project.write("a.toml", CART)
    assert words in project.run("run", "a.toml", *options, code=2).err
    assert not (project.path / "ran").exists()
