"""The dumps, as NumPy, pandas and an XML parser read them."""

import json
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import numpy.typing as npt
import pandas as pd
import pytest
from conftest import Project

pytestmark = pytest.mark.heavy

FIELDS = ["x", "y", "angle", "vx", "vy", "omega", "awake"]
ODD_NAMES = ['a,"b"', "=1+1", "</script><b>x", "Größe 箱", "'=quoted", " padded; "]
ENDINGS = ["csv", "jsonl", "npz", "svg", "html", "trace"]
SCENE = """
frames = 120
params.height = 2
probes = { high = "ball.y", late_y = "late.y" }
material.stone = {}
body = [
  { name = "ground", type = "static", shape = "plane", material = "stone" },
  { name = "ball", tags = ["toy"], position = [0, "height"], velocity = [1, 0], shape = "circle", radius = 0.5, mass = 3 },
  { name = "crate", position = [-3, 1], angle = 0.4, shape = "box", size = [1, 1] },
]
query = [{ name = "look", type = "ray", origin = [9, 1], end = [9, -1], at = 7 }]
action = [
  { at = 30, do = "spawn", body = { name = "late", position = [5, 3], shape = "capsule", radius = 0.2, length = 1 } },
  { at = 60, do = "destroy", target = "late" },
]
"""


@pytest.fixture(autouse=True)
def scene(project: Project) -> None:
    project.write("scene.toml", SCENE)


def to_all(stem: str) -> list[str]:
    return [word for ending in ENDINGS for word in ("-o", f"{stem}.{ending}")]


def read_table(path: Path) -> pd.DataFrame:
    if path.suffix == ".jsonl":
        return pd.read_json(path, lines=True, precise_float=True, dtype=False)
    return pd.read_csv(path, float_precision="round_trip", dtype=dict.fromkeys(FIELDS, "float32"))


def dump(project: Project, *options: str) -> pd.DataFrame:
    project.run("run", "scene.toml", "-o", "dump.csv", *options)
    return read_table(project.path / "dump.csv")


def bits(values: npt.ArrayLike) -> npt.NDArray[np.uint32]:
    return np.ascontiguousarray(values, dtype=np.float32).view(np.uint32)


def test_every_format_holds_the_traces_bits(project: Project) -> None:
    project.run("run", "scene.toml", *to_all("run"))
    assert "EQUAL" in project.run("diff", "run.trace", "run.csv").out
    arrays = np.load(project.path / "run.npz")
    assert list(arrays["names"]) == ["ball", "crate", "late"]
    exists = ~np.isnan(arrays["state"][:, :, 0])
    assert list(arrays["frame"][exists[:, 2]]) == list(range(31, 61))
    for name in ("run.csv", "run.jsonl"):
        table = read_table(project.path / name)
        assert list(table.columns) == ["frame", "time", "body", *FIELDS]
        assert np.array_equal(bits(table[FIELDS]), bits(arrays["state"][exists]))
        assert np.array_equal(table.time.unique(), arrays["time"])
    assert np.array_equal(arrays["probes"][:, 0], arrays["state"][:, 0, 1])
    assert (arrays["masses"][0], list(arrays["param_names"]), list(arrays["params"])) == (3, ["height"], [2])


@pytest.mark.parametrize("ending", ["csv", "jsonl"])
def test_events_and_probes_match_the_arrays(project: Project, ending: str) -> None:
    project.run("run", "scene.toml", "-o", "run.npz", "--events", f"e.{ending}", "--probes", f"p.{ending}")
    arrays = np.load(project.path / "run.npz")
    events, records = read_table(project.path / f"e.{ending}"), arrays["events"]
    assert list(events.columns[:7]) == ["frame", "time", "type", "a", "b", "collider_a", "collider_b"]
    assert {"contact_begin", "spawn", "destroy", "query_hit"} <= set(events.type)
    for column in ("frame", "type", "a", "b", "material"):
        assert list(events[column].fillna("")) == list(records[column])
    for column in ("x", "speed", "distance"):
        assert np.array_equal(events[column].astype("float32"), records[column], equal_nan=True)
    assert list(events.material.dropna()) == ["stone"]
    probes = read_table(project.path / f"p.{ending}")
    assert np.array_equal(probes[list(arrays["probe_names"])], arrays["probes"], equal_nan=True)


def test_an_archive_larger_than_its_buffers_is_sound(project: Project) -> None:
    table = dump(project, "--frames", "8000", "--bodies", "ball", "--bodies", "crate", "-o", "run.npz")
    assert np.array_equal(bits(np.load(project.path / "run.npz")["state"]).reshape(-1, 7), bits(table[FIELDS]))


@pytest.mark.parametrize("options", [[], ["--every", "7", "--from", "10", "--to", "90", "--bodies", "l*"]])
def test_export_equals_run(project: Project, options: list[str]) -> None:
    project.run("run", "scene.toml", "-o", "whole.trace")
    project.run("run", "scene.toml", *to_all("run"), *options)
    project.run("export", "whole.trace", *to_all("again"), *options)
    for ending in ENDINGS:
        assert (project.path / f"run.{ending}").read_bytes() == (project.path / f"again.{ending}").read_bytes()
    thinned = project.run("export", "run.trace", "-o", "-")
    assert thinned.out == (project.path / "run.csv").read_text()
    assert ("keeps poses for 12 " in thinned.err) == bool(options)


def test_options_choose_frames_and_bodies(project: Project) -> None:
    table = dump(project, "--from", "5", "--to", "25", "--every", "10", "--bodies", "#toy", "--bodies", "ground")
    assert list(zip(table.frame, table.body)) == [(frame, body) for frame in (5, 15, 25) for body in ("ground", "ball")]


def test_fps_blends_the_two_nearest_frames(project: Project) -> None:
    exact = dump(project, "--bodies", "ball")
    shown = dump(project, "--bodies", "ball", "--fps", "144")
    assert list(shown.frame) == list(range(289))
    assert np.array_equal(shown.time, shown.frame / 144)
    assert np.allclose(shown.y, np.interp(shown.time, exact.time, exact.y), rtol=0, atol=1e-6)
    assert np.array_equal(bits(shown[FIELDS][::12]), bits(exact[FIELDS][::5]))
    assert list(dump(project, "--fps", "24", "--from", "4", "--to", "10", "--bodies", "ball").frame) == [2, 3, 4]
    assert list(dump(project, "--fps", "120", "--bodies", "late").frame) == list(range(62, 122))


def test_fps_refuses_a_trace_with_gaps(project: Project) -> None:
    project.run("run", "scene.toml", "-o", "thin.trace", "--every", "10")
    assert "no poses for frame 1" in project.run("export", "thin.trace", "-o", "x.csv", "--fps", "30", code=2).err


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("-o x.cvs", "did you mean `csv`"),
        ("-o x.csv --bodies bal", "did you mean `ball`"),
        ("-o x.csv --from 9 --to 3", "is after --to"),
        ("-o x.csv --from 121", "after the last frame"),
        ("-o x.csv --fps 30 --every 2", "give one of them"),
        ("-o x.trace --fps 30", "--fps resamples"),
        ("-o x.csv --format jsonl", "standard output"),
        ("-o - --format npz", "name a file"),
        ("-o x.csv --events x.npz", ".csv or .jsonl"),
    ],
)
def test_senseless_options_write_nothing(project: Project, options: str, words: str) -> None:
    assert words in project.run("run", "scene.toml", *options.split(), code=2).err
    assert not list(project.path.glob("x.*"))


def test_odd_names_stay_text(project: Project) -> None:
    bodies = [
        f'[[body]]\nname = {json.dumps(name)}\nposition = [{3 * i}, 0.5]\nshape = "circle"\nradius = 0.5\n'
        for i, name in enumerate(ODD_NAMES)
    ]
    project.write("odd.toml", "\n".join(["frames = 3", '[[body]]\ntype = "static"\nshape = "plane"', *bodies]))
    project.run("run", "odd.toml", *to_all("run"), "--events", "events.csv")
    guarded = ["'" + name if "=" in name else name for name in ODD_NAMES]
    assert list(read_table(project.path / "run.csv").body.unique()) == guarded
    assert set(read_table(project.path / "events.csv").b) == set(guarded)
    assert list(read_table(project.path / "run.jsonl").body.unique()) == ODD_NAMES
    assert list(np.load(project.path / "run.npz")["names"]) == ODD_NAMES
    assert set(ODD_NAMES) <= {title.text for title in ElementTree.parse(project.path / "run.svg").findall(".//{*}title")}
    assert (project.path / "run.html").read_text().count("</script>") == 2
    assert "EQUAL" in project.run("diff", "run.trace", "run.csv").out


def test_the_picture_has_trails_and_earlier_poses(project: Project) -> None:
    project.run("run", "scene.toml", "-o", "run.svg")
    picture = ElementTree.parse(project.path / "run.svg")
    assert len(picture.findall(".//{*}path[@class='trail']")) == 3
    assert len(picture.findall(".//{*}g[@opacity]")) == 8
    assert [title.text for title in picture.findall(".//{*}path/{*}title")] == ["ground", "ball", "crate"]


def test_a_closed_pipe_ends_quietly_and_spares_other_outputs(project: Project) -> None:
    alone = project.shell("restep run scene.toml --frames 9000 -o - | head -1")
    assert (alone.returncode, alone.stdout, alone.stderr) == (0, "frame,time,body,x,y,angle,vx,vy,omega,awake\n", "")
    assert project.shell("restep run scene.toml --frames 9000 -o - -o run.npz | head -1").returncode == 0
    assert np.load(project.path / "run.npz")["frame"][-1] == 9000


@pytest.mark.parametrize("ending", ENDINGS)
def test_a_failed_write_names_the_file_and_keeps_the_old_one(project: Project, ending: str) -> None:
    name = f"run.{ending}"
    project.write(name, "older")
    cramped = project.shell(f"ulimit -f 2; restep run scene.toml -o {name}")
    assert (cramped.returncode, (project.path / name).read_text()) == (3, "older")
    assert name in cramped.stderr
    (project.path / f"full.{ending}").symlink_to("/dev/full")
    assert f"full.{ending}: No space" in project.run("run", "scene.toml", "-o", f"full.{ending}", code=3).err
    assert f"{name}/{name}" in project.run("run", "scene.toml", "-o", f"{name}/{name}", code=3).err


def test_a_run_that_breaks_leaves_its_frames(project: Project) -> None:
    project.write("away.toml", 'body = [{ position = [9990, 0], velocity = [60, 0], shape = "circle", radius = 1 }]')
    project.run("run", "away.toml", *to_all("run"), code=3)
    assert 9 <= read_table(project.path / "run.csv").frame.max() == np.load(project.path / "run.npz")["frame"][-1]
    assert "The run broke" in (project.path / "run.html").read_text()
    assert "a run that broke" in project.run("export", "run.trace", "-o", "again.csv").err
