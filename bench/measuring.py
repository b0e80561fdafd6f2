"""What the benchmark scripts share. RESTEP names the program (default: build/restep)."""

import os
import re
import resource
import subprocess
import time
from collections.abc import Callable
from pathlib import Path

BENCH = Path(__file__).resolve().parent
RESTEP = Path(os.environ.get("RESTEP", BENCH.parent / "build" / "restep")).resolve()


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def seconds(*command: str | Path) -> float:
    """Processor time, the kernel's and all children's included."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    output_of(*command)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def elapsed(*command: str | Path) -> float:
    """Wall time."""
    began = time.perf_counter()
    output_of(*command)
    return time.perf_counter() - began


def instructions(*command: str | Path) -> int:
    """As Valgrind counts them, in the process that runs the most."""
    tool = ["valgrind", "--tool=cachegrind", "--cache-sim=no", "--cachegrind-out-file=/dev/null"]
    report_text = subprocess.run([*tool, *command], check=True, capture_output=True, text=True).stderr
    return max(int(count.replace(",", "")) for count in re.findall(r"I +refs: +([\d,]+)", report_text))


def best_of(rounds: int, *runs: Callable[[], float]) -> list[float]:
    """The least of each. They take turns, so that a busy spell slows them all."""
    results = [[run() for run in runs] for _ in range(rounds)]
    return [min(column) for column in zip(*results, strict=True)]


def peak_mebibytes(*command: str | Path) -> float:
    """Of the largest process."""
    # A child of this script would start from Python's own peak.
    output_of("time", "--format=%M", "--output=peak.txt", *command)
    return int(Path("peak.txt").read_text()) / 1024


def report(met: bool | None, text: str) -> bool:
    """None is a figure with no target."""
    label = {True: "ok", False: "MISS", None: ""}[met]
    print(f"{label:4}  {text}", flush=True)
    return met is not False


def report_ratio(ratio: float, most: float | None, text: str) -> bool:
    target = "" if most is None else f" (at most {most:g})"
    return report(None if most is None else ratio <= most, f"{text}: {ratio:.3g} times{target}")
