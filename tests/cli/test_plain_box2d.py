"""A scene ends on the same bits as the Box2D program that a user would write for it."""

import csv
import struct
import subprocess
from collections.abc import Iterable

import pytest
from conftest import RESTEP, ROOT, Project

FRAMES = 400
FIELDS = ["x", "y", "angle", "vx", "vy", "omega", "awake"]


def bits(numbers: Iterable[str]) -> bytes:
    return struct.pack("7f", *map(float, numbers))


@pytest.mark.parametrize(
    ("load", "size", "bodies"),
    [
        ("pyramid", 10, 55),
        ("pile", 75, 150),
        ("bullets", 40, 40),
        ("many_pyramids", 2, 110),
        ("tumbler", 8, 65),
        ("joint_grid", 8, 64),
        ("rain", 6, 120),
        ("sleeping", 21, 105),
    ],
)
def test_same_bits(project: Project, load: str, size: int, bodies: int) -> None:
    command = [str(RESTEP.with_name("plain_box2d")), load, str(size), str(FRAMES), "--print"]
    plain = subprocess.run(command, check=True, capture_output=True, text=True).stdout.splitlines()
    scene = ROOT / "bench" / "scenes" / f"{load}.toml"
    ours = project.run("run", scene, "--set", f"params.size={size}", "--frames", FRAMES, "--from", FRAMES, "-o", "-")
    rows = list(csv.DictReader(ours.out.splitlines()))
    assert len(rows) == bodies
    assert [bits(row[field] for field in FIELDS) for row in rows] == [bits(line.split(",")) for line in plain]
