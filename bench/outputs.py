"""What the outputs cost, as ratios of processor time and of memory within one run. run.py calls `measure`."""

import shutil
import statistics
from collections.abc import Callable, Iterator
from pathlib import Path

from measuring import RESTEP, output_of, peak_mebibytes, report, report_ratio, seconds

BASELINE = RESTEP.with_name("bench_outputs")
ROUNDS = 3
SEEDS = 10_000

PILE = """
frames = 300
body = [
  { type = "static", shape = "polyline", points = [[-22, 40], [-22, 0], [22, 0], [22, 40]] },
  { repeat = [40, 25], position = ["i - 20 + random(0, 0.3)", "1 + j"], angle = "random(0, 1)", shape = "box", size = [0.6, 0.6] },
]
"""
# Every value changes in every frame, at little cost to the engine.
SPINNERS = """
world.gravity = [0, 0]
solver.sleep = false
body = [{ repeat = 100, position = ["3 * i", 0], velocity = [0, "random(0.1, 1)"], angular_velocity = 1, shape = "circle", radius = 1 }]
"""
THROW = """
frames = "2s"
params.speed = "random(3, 6)"
body = [
  { type = "static", shape = "plane" },
  { name = "ball", position = [0, 2], velocity = ["speed", 0], shape = "circle", radius = 0.25, restitution = 0.6 },
]
"""


def medians(first: Callable[[], float], second: Callable[[], float]) -> tuple[float, float]:
    """Interleaved, so that a busy spell slows both."""
    pairs = [(first(), second()) for _ in range(ROUNDS)]
    return statistics.median(a for a, _ in pairs), statistics.median(b for _, b in pairs)


def trace_cost() -> bool:
    plain, traced = medians(
        lambda: seconds(RESTEP, "run", "pile.toml"), lambda: seconds(RESTEP, "run", "pile.toml", "-o", "pile.trace")
    )
    extra = traced / plain - 1
    return report(extra <= 0.1, f"a trace adds {extra:.1%} to a pile's {plain:.2f} s (at most 10%)")


def csv_rate() -> bool:
    """Ours includes starting the program and decoding the trace; the loop's includes neither."""
    ours, loop = medians(
        lambda: seconds(RESTEP, "export", "pile.trace", "-o", "pile.csv"),
        lambda: float(output_of(BASELINE, "printf", "pile.trace", "printf.csv")),
    )
    rows = Path("pile.csv").read_bytes().count(b"\n") / 1e6
    text = f"CSV at {rows / ours:.2f} M rows/s is {loop / ours:.2f} times printf's {rows / loop:.2f} M (2.5 or more)"
    return report(loop / ours >= 2.5, text)


def memory_growth(ending: str) -> bool:
    short, long = (
        peak_mebibytes(RESTEP, "run", "spinners.toml", "--frames", frames, "-o", f"spinners.{ending}")
        for frames in ("2000", "20000")
    )
    return report(long <= 1.1 * short, f".{ending}: {short:.1f} MiB, and {long:.1f} MiB for ten times the frames")


def batch_cost() -> bool:
    def batch(*options: str) -> float:
        shutil.rmtree("out", ignore_errors=True)
        return seconds(RESTEP, "batch", "throw.toml", "--seeds", f"1..{SEEDS}", "-j", "1", *options)

    ours, loop = medians(batch, lambda: seconds(BASELINE, "loop", "throw.toml", str(SEEDS)))
    each = 1000 / SEEDS
    report(None, f"batch with an .npz for each seed, {batch('-o', 'out/{seed}.npz') * each:.2f} ms a seed")
    return report_ratio(ours / loop, 1.3, f"batch, {ours * each:.3f} ms a seed against a loop's {loop * each:.3f} ms")


def measure() -> Iterator[bool]:
    for name, text in {"pile": PILE, "spinners": SPINNERS, "throw": THROW}.items():
        Path(f"{name}.toml").write_text(text)
    yield trace_cost()
    yield csv_rate()
    yield from map(memory_growth, ["csv", "jsonl", "npz", "trace"])
    yield batch_cost()
