"""Files of each released format stay usable, and docs/file-formats.md describes them."""

import csv
import shutil
import struct
from pathlib import Path

import pytest
from conftest import ROOT, Project
from trace_reader import SNAPSHOT, TRACE, Cursor, Trace, pack_blocks, read_blocks, read_origin

pytestmark = pytest.mark.heavy

PINS = ROOT / "tests/data/format-1"
SCENE = PINS / "scenes/everything.toml"
PINNED_TRACE = PINS / "everything.trace"
PINNED_SNAPSHOT = PINS / "everything.snapshot"


@pytest.fixture(scope="module")
def pinned() -> Trace:
    return Trace(PINNED_TRACE)


def skip_other_arithmetic(project: Project, pinned: Trace) -> None:
    if f"{pinned.info['platform'][3]:016x}" not in project.run("--version").out:
        pytest.skip("the pins were recorded with other arithmetic")


def test_the_pinned_trace_has_every_event_of_its_version(pinned: Trace) -> None:
    assert {event.type for frame in pinned.frames for event in frame.events} == set(range(12))


def test_a_level_that_version_1_read_otherwise_still_resumes(project: Project) -> None:
    """It took the parallax layer for solid, so its snapshot has a body that the map no longer gives."""
    assert "digest 7b088c27d25f7cc9" in project.run("resume", PINS / "parallax.snapshot").out


def test_the_pinned_manifest_and_baseline_still_count(project: Project, pinned: Trace) -> None:
    skip_other_arithmetic(project, pinned)
    shutil.copytree(PINS / "batch", project.path, dirs_exist_ok=True)
    for seed in (1, 2):
        project.write(f"{seed}.csv", "")
    result = project.run("batch", "throw.toml", "--seeds", "1..3", "-o", "{seed}.csv")
    assert "(2 done before)" in result.out and result.err == ""
    row = project.run("bench", "throw.toml", "--runs", 2, "--baseline", "baseline.json", "--max-regression", 1e9, "--json", "-").json()["scenes"][0]
    assert row["same_digest"] is True


@pytest.mark.parametrize("name", ["everything.trace", "everything.snapshot", "golden/everything.trace"])
def test_the_pins_open(project: Project, name: str) -> None:
    assert "everything.toml" in project.run("show", PINS / name).out


def test_the_pinned_golden_and_trace_pass(project: Project, pinned: Trace) -> None:
    skip_other_arithmetic(project, pinned)
    shutil.copytree(PINS, project.path, dirs_exist_ok=True)
    assert "1 passed" in project.run("test").out
    project.run("diff", PINNED_TRACE, SCENE)


def test_the_pinned_snapshot_resumes(project: Project, pinned: Trace) -> None:
    skip_other_arithmetic(project, pinned)
    project.run("resume", PINNED_SNAPSHOT, "-o", "rest.trace")
    rest = Trace(project.path / "rest.trace")
    assert [frame.hash for frame in rest.frames] == [frame.hash for frame in pinned.frames[45:]]
    assert rest.digest == pinned.digest


@pytest.mark.parametrize(("pin", "signature", "command"), [(PINNED_TRACE, TRACE, "show"), (PINNED_SNAPSHOT, SNAPSHOT, "resume")])
def test_a_newer_file_is_refused_by_name(project: Project, pin: Path, signature: bytes, command: str) -> None:
    project.write(pin.name, pack_blocks(read_blocks(pin, signature), signature, version=4))
    assert f"this {pin.suffix[1:]} has format version 4" in project.run(command, pin.name, code=2).err


def test_a_newer_scene_is_refused_by_name(project: Project) -> None:
    project.write("newer.toml", "format = 2\n[[soft_body]]")
    assert "this scene has format 2" in project.run("run", "newer.toml", code=2).err


def test_hashes_and_the_digest_are_made_as_documented(pinned: Trace) -> None:
    assert len(pinned.frames) == pinned.last_frame + 1 == 91
    assert [frame.computed_hash() for frame in pinned.frames] == [frame.hash for frame in pinned.frames]
    assert pinned.computed_digest() == pinned.digest
    assert sum(len(frame.events) for frame in pinned.frames) == pinned.events


def test_the_documented_poses_are_the_programs(project: Project) -> None:
    """Over more frames than one block holds."""
    project.run("run", ROOT / "scenes/pitfalls/pendulum_awkward_angle.toml", "--frames", 1100, "--bodies", "*", "-o", "a.trace", "-o", "a.csv")
    rows = list(csv.reader((project.path / "a.csv").read_text().splitlines()))[1:]
    written = [(int(row[0]), row[2], struct.pack("<7f", *map(float, row[3:]))) for row in rows]
    frames = Trace(project.path / "a.trace").frames
    assert [(number, *pose) for number, frame in enumerate(frames) for pose in frame.poses.items()] == written


def test_a_golden_is_a_thinned_trace(pinned: Trace) -> None:
    golden = Trace(PINS / "golden/everything.trace")
    assert [frame.hash for frame in golden.frames] == [frame.hash for frame in pinned.frames]
    assert [number for number, frame in enumerate(golden.frames) if frame.poses] == list(range(0, 91, 10))
    assert golden.frames[90].poses.items() < pinned.frames[90].poses.items()


def test_a_snapshot_begins_as_documented() -> None:
    first, _state = read_blocks(PINNED_SNAPSHOT, SNAPSHOT)
    header = Cursor(first)
    assert read_origin(header, 1)["files"]["everything.toml"] == SCENE.read_text()
    assert header.values("q") == (45,)
    assert header.done()


PINS_2 = ROOT / "tests/data/format-2"
DIGESTS_2 = {"lander": "bc4e88a8c433f35b", "gear": "985d524101dcf5f2", "box2d_rules": "4e45841907d440ec", "mine": "cc1b1cd38e6a9b38"}
# Today its levels would have other solid layers and markers, and its rule, its log and its action would be refused.
DIGESTS_2["old_layers"] = "09e661340ed0f5aa"


@pytest.mark.parametrize(("name", "digest"), DIGESTS_2.items())
def test_a_snapshot_of_version_2_ends_on_its_digest(project: Project, pinned: Trace, name: str, digest: str) -> None:
    skip_other_arithmetic(project, pinned)
    assert f"digest {digest}" in project.run("resume", PINS_2 / f"{name}.snapshot").out


@pytest.mark.parametrize(("name", "inputs", "fields"), [("lander", 2, None), ("program", 0, 127)])
def test_a_trace_of_version_2_opens_as_documented(project: Project, name: str, inputs: int, fields: int | None) -> None:
    trace = Trace(PINS_2 / f"{name}.trace")
    assert (trace.info["input_count"], trace.info["recorded_fields"]) == (inputs, fields)
    assert f"{trace.computed_digest():016x}" in project.run("show", PINS_2 / f"{name}.trace").out


def test_a_trace_holds_its_level_as_it_was_imported(project: Project) -> None:
    project.run("run", ROOT / "scenes/levels/mine.toml", "--frames", 1, "-o", "a.trace")
    (level,) = Trace(project.path / "a.trace").info["levels"]
    assert level["world"]["y_axis"] == "down" and level["body"][0]["type"] == "static"


PINS_3 = ROOT / "tests/data/format-3"
DIGESTS_3 = {"ragdolls": "1c711edfa66ff22f", "mine": "cc1b1cd38e6a9b38", "ferry": "89d74774872d8754"}


@pytest.mark.parametrize(("name", "digest"), DIGESTS_3.items())
def test_a_snapshot_of_version_3_ends_on_its_digest(project: Project, pinned: Trace, name: str, digest: str) -> None:
    skip_other_arithmetic(project, pinned)
    assert f"digest {digest}" in project.run("resume", PINS_3 / f"{name}.snapshot").out


def test_a_games_trace_of_version_3_opens_as_documented(project: Project) -> None:
    trace = Trace(PINS_3 / "game.trace")
    assert (trace.info["clock_version"], trace.info["probes"]) == (1, ["start", "push"])
    assert "77c9fc59478511f7" in project.run("show", PINS_3 / "game.trace").out
    assert "hero" in project.run("export", PINS_3 / "game.trace", "-o", "-").out


@pytest.mark.parametrize(("pins", "tests"), [(PINS_2, 2), (PINS_3, 4)], ids=[2, 3])
def test_a_projects_goldens_manifest_and_baseline_still_count(project: Project, pinned: Trace, pins: Path, tests: int) -> None:
    skip_other_arithmetic(project, pinned)
    shutil.copytree(pins / "project", project.path, dirs_exist_ok=True)
    assert f"{tests} passed" in project.run("test").out
    for seed in (1, 2):
        project.write(f"{seed}.csv", "")
    result = project.run("batch", "scenes/throw.toml", "--seeds", "1..3", "-o", "./{seed}.csv")
    assert "(2 done before)" in result.out and result.err == ""
    bench = project.run("bench", "scenes/throw.toml", "--runs", 2, "--baseline", "baseline.json", "--max-regression", 1e9, "--json", "-")
    assert bench.json()["scenes"][0]["same_digest"] is True
