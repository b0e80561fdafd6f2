"""Cases, instances, `diff --against`, controllers and the memory of `batch`."""

import json
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path

from measuring import BENCH, RESTEP, best_of, elapsed, instructions, output_of, peak_mebibytes, report, report_ratio, seconds

BALL = 'frames = 30\nparams.v = "random(1, 2)"\nbody = [{ name = "ball", shape = "circle", radius = 0.5, velocity = ["v", 0] }]\n'
POLICY = BENCH.parent / "docs/examples/land.py"
# Plays restep's part with no physics: it sends the same lines, and reads the answers.
BARE_EXCHANGE = """
import subprocess, sys
policy = subprocess.Popen([sys.executable, sys.argv[1]], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
line = sys.argv[2].encode() + b"\\n"
for _ in range(int(sys.argv[3])):
    policy.stdin.write(line)
    policy.stdin.flush()
    policy.stdout.readline()
policy.communicate()
"""


def cases() -> Iterator[bool]:
    for count in (100, 1000):
        Path(f"{count}.toml").write_text(f"{BALL}test.vary.seed = {list(range(count))}\n")
        output_of(RESTEP, "test", f"{count}.toml", "--update")
    few, many = best_of(3, lambda: seconds(RESTEP, "test", "100.toml"), lambda: seconds(RESTEP, "test", "1000.toml"))
    yield report_ratio(many / few, 13, "test of 1,000 cases against 100")


def instances() -> Iterator[bool]:
    for count in (100, 1000):
        cars = f'[[instance]]\nfile = "{BENCH.parent}/scenes/instances/_car.toml"\nrepeat = {count}\nposition = ["8 * i", 0]\n'
        Path(f"{count}.toml").write_text('frames = 10\nbody = [{ name = "ground", type = "static", shape = "plane" }]\n' + cars)
    few, many = (instructions(RESTEP, "run", f"{count}.toml") for count in (100, 1000))
    yield report_ratio(many / few, 13, "1,000 cars as instances against 100, in instructions")


def review() -> Iterator[bool]:
    Path("scenes").mkdir()
    for number in range(2000):
        Path(f"scenes/{number}.toml").write_text(f"seed = {number}\n{BALL}")
    output_of(RESTEP, "test", "--update")
    for command in ("init -q", "add -A", "-c user.name=a -c user.email=a@example.com commit -qm first"):
        output_of("git", *command.split())
    changed = [Path(f"scenes/{number}.toml") for number in range(0, 2000, 40)]
    for scene in changed:
        scene.write_text(scene.read_text().replace("1, 2", "2, 3"))
    output_of(RESTEP, "test", "--update", *changed)
    began = time.perf_counter()
    said = subprocess.run([RESTEP, "diff", "--against", "HEAD"], capture_output=True, text=True, check=False).stdout
    took = time.perf_counter() - began
    causes = said.count("changed since golden")
    yield report(took < 5 and causes == 50, f"diff --against, 50 changed goldens of 2,000: {causes} causes in {took:.2f} s (under 5)")


def controller() -> Iterator[bool]:
    Path("landing.toml").write_text(f'include = ["{BENCH.parent}/scenes/games/_lander.toml"]\n')
    policy = f"{sys.executable} {POLICY}"
    frames = json.loads(output_of(RESTEP, "run", "landing.toml", "--controller", policy, "--json", "-"))["frames"]
    seeds = 200
    lander = dict.fromkeys(["x", "y", "angle", "vx", "vy", "omega"], 0) | {"y": 12.345678, "vy": -3.4567891}
    line = json.dumps({"seed": 1, "frame": 100, "time": 100 / 60, "bodies": {"lander": lander}, "values": {"fuel": 100 / 3}, "events": [], "done": False})

    def bare() -> float:
        began = time.perf_counter()
        command = [sys.executable, "-c", BARE_EXCHANGE, str(POLICY), line, str(seeds * frames // 2)]
        for pair in [subprocess.Popen(command) for _ in range(2)]:
            pair.wait()
        return time.perf_counter() - began

    ours, plain = best_of(3, lambda: elapsed(RESTEP, "batch", "landing.toml", "--seeds", f"1..{seeds}", "-j", "2", "--controller", policy), bare)
    rate = seeds * frames / ours
    yield report(rate >= 20_000, f"batch with a Python controller, on two cores: {rate:,.0f} decisions a second (at least 20,000)")
    yield report(plain / ours >= 0.7, f"that against a bare exchange of such lines: {plain / ours:.0%} (at least 70%)")


def batch_memory() -> Iterator[bool]:
    Path("ball.toml").write_text(BALL)
    few, many = (peak_mebibytes(RESTEP, "batch", "ball.toml", "--seeds", f"1..{count}", "-o", f"{count}/all.csv") for count in (2000, 20_000))
    yield report_ratio(many / few, 1.1, f"batch's memory at 20,000 seeds against 2,000, {many:.1f} MiB")
