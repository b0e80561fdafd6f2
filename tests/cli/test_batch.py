"""`batch`: a run for each seed, and the manifest."""

import json

import numpy as np
import pandas as pd
import pytest
from conftest import Project

pytestmark = pytest.mark.heavy

THROW = """
frames = 30
params = { speed = "random(1, 50)", size = 0.5, start = 0 }
body = [{ name = "ball", position = ["start", 0], velocity = ["speed", 0], shape = "circle", radius = "size" }]
"""


@pytest.fixture(autouse=True)
def scene(project: Project) -> None:
    project.write("throw.toml", THROW)


def batch(project: Project, seeds: str, *options: str, code: int = 0) -> str:
    result = project.run("batch", "throw.toml", "--seeds", seeds, "-o", "out/{seed}.npz", *options, code=code)
    return result.out + result.err


def manifest(project: Project, name: str = "out/manifest.csv") -> pd.DataFrame:
    return pd.read_csv(project.path / name, dtype={"digest": str}, float_precision="round_trip")


def test_each_seed_is_what_run_gives(project: Project) -> None:
    batch(project, "3..6", "-j", "3")
    rows = manifest(project)
    assert list(rows.columns[:5]) == ["seed", "status", "digest", "file", "speed"]
    assert (list(rows.seed), set(rows.status), rows.speed.nunique()) == ([3, 4, 5, 6], {"ok"}, 4)
    for row in rows.itertuples():
        summary = project.run("run", "throw.toml", "--set", f"seed={row.seed}", "-o", "one.npz", "--json", "-").out
        assert json.loads(summary)["digest"] == row.digest
        assert (project.path / row.file).read_bytes() == (project.path / "one.npz").read_bytes()
        assert np.load(project.path / row.file)["params"][0] == row.speed
    batch(project, "3..6", "-j", "1", "--manifest", "serial.csv")
    assert (project.path / "serial.csv").read_text() == (project.path / "out/manifest.csv").read_text()


def test_a_second_run_does_only_what_is_missing(project: Project) -> None:
    batch(project, "1..4")
    before = (project.path / "out/manifest.csv").read_text()
    project.write("out/1.npz", "untouched")
    (project.path / "out/2.npz").unlink()
    assert "5 seeds (3 done before)" in batch(project, "1..5")
    assert (project.path / "out/1.npz").read_text() == "untouched"
    assert (project.path / "out/2.npz").exists()
    assert (project.path / "out/manifest.csv").read_text().startswith(before)
    assert "(0 done before)" in batch(project, "1..5", "--every", "2")
    project.write("throw.toml", THROW.replace("0.5", "0.6"))
    assert "(0 done before)" in batch(project, "1..5", "--every", "2")


def test_shards_share_out_the_seeds(project: Project) -> None:
    for shard in (1, 2):
        batch(project, "1..5", "--shard", f"{shard}/2")
    assert [list(manifest(project, f"out/manifest-{shard}-of-2.csv").seed) for shard in (1, 2)] == [[1, 3, 5], [2, 4]]


@pytest.mark.parametrize(
    ("options", "expectation", "status", "code"),
    [
        (["--set", "params.start=9987"], "", "error", 3),
        (["--set", 'params.size="speed > 26 ? -1 : 1"'], "", "error", 2),
        ([], 'expect = [{ that = "ball.vx < 26" }]', "fail", 1),
    ],
)
def test_a_bad_seed_is_one_row(project: Project, options: list[str], expectation: str, status: str, code: int) -> None:
    batch(project, "1..12", "--manifest", "sound.csv")
    fast = manifest(project, "sound.csv").speed > 26
    assert 0 < fast.sum() < 12
    project.write("throw.toml", THROW + expectation)
    for _ in range(2):
        assert f"{12 - fast.sum()} ok" in batch(project, "1..12", *options, code=code)
        rows = manifest(project)
        assert list(rows.status) == [status if bad else "ok" for bad in fast]
        assert list(rows.message.notna()) == list(fast)


def test_an_unwritable_output_stops_the_batch(project: Project) -> None:
    project.write("out", "a file")
    assert "can't write out/1.npz" in batch(project, "1..50", "-j", "1", "--manifest", "rows.csv", code=3)
    assert manifest(project, "rows.csv").empty


@pytest.mark.parametrize(
    ("seeds", "options", "words"),
    [
        ("5..1", [], "is empty"),
        ("1-5", [], "A..B"),
        ("0..1000000", [], "limit"),
        ("1..2", ["--events", "events.csv", "-o", "all.svg"], "put {seed} in its name"),
        ("1..2", ["--set", "seed=4"], "--seeds sets the seed"),
        ("1..2", ["--set", "params.size=-1"], "radius"),
        ("1..2", ["--manifest", "throw.toml"], "overwrite an input"),
        ("1..2", ["--manifest", "notes.csv"], "isn't a manifest"),
        ("1..2", ["--bodies", "bal"], "did you mean `ball`"),
    ],
)
def test_a_wrong_call_writes_no_run(project: Project, seeds: str, options: list[str], words: str) -> None:
    project.write("notes.csv", "my,notes\n")
    assert words in batch(project, seeds, *options, code=2)
    assert not list(project.path.glob("out/*.npz"))


@pytest.mark.parametrize("separator", [",", ";"])
def test_a_manifest_saved_by_a_spreadsheet_keeps_every_value_under_its_title(project: Project, separator: str) -> None:
    project.edit("throw.toml", "start = 0", "start = 5606.74")
    batch(project, "1..3")
    saved = manifest(project)
    edited = saved.assign(start="5,606.74" if separator == "," else "5.606,74", note=["a, b", "=1+1", None])
    columns = ["note", *reversed(saved.columns)]
    edited[columns].to_csv(project.path / "out/manifest.csv", index=False, sep=separator, decimal="." if separator == "," else ",")
    (project.path / "out/2.npz").unlink()
    assert "(2 done before)" in batch(project, "1..4")
    rows = manifest(project)
    assert list(rows.columns) == columns and list(rows.note[:2]) == ["a, b", "=1+1"]
    pd.testing.assert_frame_equal(rows[saved.columns][:3], saved)


def test_a_comment_keeps_the_rows_and_a_real_edit_says_what_it_drops(project: Project) -> None:
    batch(project, "1..5")
    project.write("throw.toml", "# A comment.\n" + THROW)
    assert "(2 done before)" in batch(project, "1..2")
    assert len(manifest(project)) == 5
    project.edit("throw.toml", "0.5", "0.6")
    (project.path / "out/5.npz").unlink()
    said = batch(project, "1..2")
    assert "dropped the rows of 3 seeds (1..2, 5)" in said and "kept the rows of 2 seeds (3..4)" in said


def test_one_npz_stacks_every_run_with_a_mask(project: Project) -> None:
    project.write("throw.toml", 'stop_when = "ball.x > 5"\nprobes.twice = "2 * ball.x"\n' + THROW)
    batch(project, "1..6", "-o", "all.npz", "--vary", "params.start=0,1", code=2)
    project.run("batch", "throw.toml", "--seeds", "1..6", "-o", "all.npz", "-o", "one/{seed}_{params.start}.npz", "--vary", "params.start=0,1")
    stacked = np.load(project.path / "all.npz")
    assert list(stacked["seed"]) == [1, 1, 2, 2, 3, 3, 4, 4, 5, 5, 6, 6] and len(set(stacked["length"])) > 1
    for run, (seed, (start,)) in enumerate(zip(stacked["seed"], stacked["vary"])):
        own, mask = np.load(project.path / f"one/{seed}_{start}.npz"), stacked["mask"][run]
        for name in ("state", "probes"):
            assert np.array_equal(stacked[name][run][mask], own[name]) and np.isnan(stacked[name][run][~mask]).all()
        assert np.array_equal(stacked["time"][mask], own["time"]) and np.array_equal(stacked["params"][run], own["params"])
    assert list(manifest(project, "manifest.csv")["params.start"]) == [0, 1] * 6
    assert "holds other seeds" in project.run("batch", "throw.toml", "--seeds", "7..8", "-o", "all.npz", code=2).err


def test_a_table_has_the_varied_values_and_each_seed_may_have_its_own_log(project: Project) -> None:
    project.write("throw.toml", "input.push.range = [0, 9]\n" + THROW)
    for seed in (1, 2):
        project.write(f"logs/{seed}.csv", f"frame,push\n0,{seed + 3}")
    project.run("batch", "throw.toml", "--seeds", "1..2", "--inputs", "logs/{seed}.csv", "--vary", "solver.substeps=1,2", "-o", "all.csv")
    rows = manifest(project, "all.csv").query("frame == 0")
    assert rows[["seed", "solver.substeps", "push"]].values.tolist() == [[1, 1, 4], [1, 2, 4], [2, 1, 5], [2, 2, 5]]


@pytest.mark.parametrize("table", ["all.csv.gz", "all.npz"])
def test_an_interrupted_table_goes_on_where_it_stopped(project: Project, table: str) -> None:
    project.write("throw.toml", "input.push.range = [0, 9]\n" + THROW)
    project.write(
        "policy.sh",
        """while read -r line; do
          case $line in *'"done":true'*) continue ;; '{"seed":7,'*) [ ! -e armed ] || { rm armed; kill -9 "$(cat pid)"; } ;; esac
          echo '{}'
        done""",
    )
    call = "restep batch throw.toml --seeds 1..9 -j 1 --controller 'sh policy.sh' -o"
    assert project.shell(f"{call} whole/{table}").returncode == 0
    assert project.shell(f"touch armed; echo $$ > pid; exec {call} cut/{table}").returncode == -9
    assert not (project.path / "cut" / table).exists()
    with (project.path / f"cut/.{table}.journal").open("ab") as journal:
        journal.write(b"a record that was cut short, as by a power cut")
    said = project.shell(f"{call} cut/{table}").stdout
    assert "9 seeds" in said and "(0 done before)" not in said
    assert (project.path / "cut" / table).read_bytes() == (project.path / "whole" / table).read_bytes()
    assert sorted(path.name for path in (project.path / "cut").iterdir()) == [table, "manifest.csv"]
    assert list(manifest(project, "cut/manifest.csv").seed) == list(range(1, 10))
