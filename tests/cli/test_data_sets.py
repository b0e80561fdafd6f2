"""Films, and tables that hold many runs."""

import gzip
import os
import signal
import struct
import subprocess
import time

import pytest
from conftest import BALL, RESTEP, ROOT, Project, as_from_a_terminal

LANDER = ROOT / "scenes/games/lander.toml"
THROW = BALL + 'velocity = ["random(0, 4)", 0]\n[probes]\nreach = "ball.x"\n[[expect]]\nname = "short"\nthat = "ball.x < 2"\n'


def test_one_table_holds_every_seed_in_order(project: Project) -> None:
    project.write("a.toml", THROW)
    for jobs in (1, 2):
        project.run("batch", "a.toml", "--seeds", "1..20", "-j", jobs, "-o", f"{jobs}/all.csv.gz", code=None)
    one, two = (gzip.decompress((project.path / f"{jobs}/all.csv.gz").read_bytes()).decode() for jobs in (1, 2))
    assert one == two
    alone = project.run("run", "a.toml", "--set", "seed=7", "-o", "-", "--format", "csv", code=None).out.splitlines()
    assert one.splitlines()[0] == f"seed,{alone[0]},reach"
    assert [line[2:].rsplit(",", 1)[0] for line in one.splitlines() if line.startswith("7,")] == alone[1:]
    assert {"frames", "failed", "reach"} <= set(project.read("1/manifest.csv").splitlines()[0].replace("final.", "").split(","))


@pytest.mark.parametrize("table", ["all.csv", "all.jsonl", "all.csv.gz", "all.jsonl.zst"])
@pytest.mark.parametrize(("first", "second"), [("1..4", "1..3"), ("1..4", "5..6 --events e.csv"), ("1..4 --shard 1/2", "1..4 --shard 2/2 --manifest m.csv")])
def test_a_table_never_loses_the_seeds_of_another_batch_or_shard(project: Project, table: str, first: str, second: str) -> None:
    project.write("a.toml", THROW)
    project.run("batch", "a.toml", "-o", table, "--seeds", *first.split(), code=None)
    before = (project.path / table).read_bytes()
    assert "holds other seeds" in project.run("batch", "a.toml", "-o", f"./{table}", "--seeds", *second.split(), code=2).err
    assert (project.path / table).read_bytes() == before
    assert "9 seeds" in project.run("batch", "a.toml", "-o", table, "--seeds", "1..9", code=None).out


def test_a_deleted_tables_rows_leave_the_manifest(project: Project) -> None:
    project.write("a.toml", THROW)
    project.run("batch", "a.toml", "-o", "more/all.csv", "--seeds", "1..4", code=None)
    (project.path / "more/all.csv").unlink()
    project.run("batch", "a.toml", "-o", "more/all.csv", "--seeds", "5..6", code=None)
    assert [row.split(",")[0] for row in project.read("more/manifest.csv").splitlines()] == ["seed", "5", "6"]


def test_seeds_that_change_nothing_get_a_warning(project: Project) -> None:
    project.write("a.toml", BALL)
    assert "every seed gave the same run" in project.run("batch", "a.toml", "--seeds", "1..3").err
    assert ".npz" in project.run("batch", "a.toml", "--seeds", "1..3", "-o", "a.parquet", code=2).err


def test_failures_are_grouped_by_expectation(project: Project) -> None:
    project.write("a.toml", THROW)
    assert project.run("batch", "a.toml", "--seeds", "1..40", code=1).err == "21 seeds, from seed 2: short\n"


@pytest.mark.parametrize("ending", ["gz", "zst"])
def test_a_compressed_table_reads_back(project: Project, ending: str) -> None:
    project.write("a.toml", BALL)
    project.run("run", "a.toml", "-o", f"a.csv.{ending}")
    project.run("diff", "a.toml", f"a.csv.{ending}")
    project.write(f"cut.csv.{ending}", (project.path / f"a.csv.{ending}").read_bytes()[:-20])
    project.run("diff", "a.toml", f"cut.csv.{ending}", code=2)


def test_an_interrupted_batch_leaves_no_table(project: Project) -> None:
    project.write("a.toml", BALL)
    with subprocess.Popen([RESTEP, "batch", "a.toml", "--seeds", "1..900000", "-o", "all.csv"], cwd=project.path, preexec_fn=as_from_a_terminal) as batch:
        time.sleep(1)
        os.killpg(batch.pid, signal.SIGINT)
        assert batch.wait(timeout=60) != 0
    assert [path.name for path in project.path.glob("*all.csv*")] == [".all.csv.journal"]


def test_without_ffmpeg_a_film_says_what_to_install(project: Project) -> None:
    project.write("a.toml", BALL)
    assert "apt install ffmpeg" in project.run("run", "a.toml", "-o", "a.gif", env={"PATH": "/nowhere"}, code=2).err


@pytest.mark.heavy
def test_films_and_stills(project: Project) -> None:
    project.write("a.toml", BALL)
    project.write("b.toml", BALL.replace("[0, 2]", "[1, 2]"))
    project.run("run", "a.toml", "--size", "160x120", "--follow", "ball", "--every", 20, "-o", "a.gif", "-o", "a.mp4", "-o", "a.png", "-o", "f/{frame}.png")
    assert struct.unpack("<6sHH", (project.path / "a.gif").read_bytes()[:10]) == (b"GIF89a", 160, 120)
    assert b"ftyp" in (project.path / "a.mp4").read_bytes()[:12]
    assert len({path.read_bytes() for path in project.path.glob("f/*.png")}) == 4
    project.run("diff", "a.toml", "b.toml", "-o", "ghost.png", code=1)
    assert (project.path / "ghost.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.heavy
def test_an_npz_has_inputs_outlines_and_contacts(project: Project) -> None:
    import numpy

    project.run("run", LANDER, "-o", "a.npz", "--contacts")
    arrays = numpy.load(project.path / "a.npz")
    assert list(arrays["input_names"]) == ["throttle", "steer"] and arrays["inputs"][:, 0].max() == 1
    assert arrays["variables"][0, 0] == 60
    place = list(arrays["outline_bodies"]).index("lander")
    assert arrays["outline_points"][slice(*arrays["outline_starts"][place : place + 2])][:, 1].max() == 1.5
    # At rest, the pad gives the lander its weight times a frame's time.
    contacts = arrays["contacts"]
    assert contacts[contacts["frame"] == 560]["impulse"].sum() == pytest.approx(1000 * 1.62 / 60, rel=0.01)


def test_varied_runs_never_overwrite_each_other(project: Project) -> None:
    project.write("a.toml", "frames = 1\nparams.a = 0\nbody = [{ mass = 1 }]")
    batch = ("batch", "a.toml", "--seeds", "1..11", "--vary")
    assert "two runs the same file" in project.run(*batch, "params.a=1,11", "-o", "{params.a}{seed}.csv", code=2).err
    assert "neither `seed` nor a key" in project.run(*batch, "params.a=1", "-o", "{params.a}_{sed}_{seed}.csv", code=2).err
    project.run(*batch, "params.a=1,2", "-o", "all.csv")
    before = project.read("all.csv")
    assert "holds runs with params.a=1" in project.run(*batch, "params.a=3", "-o", "all.csv", code=2).err
    assert project.read("all.csv") == before
    project.run(*batch, "params.a=1,2,3", "-o", "all.csv")


def test_a_varied_run_is_not_ok_without_being_judged(project: Project) -> None:
    project.write("a.toml", 'frames = 9\ninput.push.range = [0, 9]\nbody = [{ mass = 1 }]\nexpect = [{ at = 5, that = "push == 1" }]')
    project.run("batch", "a.toml", "--seeds", "1", "--vary", "frames=2", code=1)
    for push, code in ((1, 0), (2, 1)):
        project.write("log1.csv", f"frame,push\n0,{push}")
        project.run("batch", "a.toml", "--seeds", "1", "--vary", "inputs=log{seed}.csv", "-o", "out/{seed}_{inputs}.csv", code=code)
