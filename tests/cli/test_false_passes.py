"""What once passed and shouldn't have."""

import os
import shutil
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import pytest
from conftest import BALL, RESTEP, ROOT, Project
from scenes import OTHER_ARITHMETIC, fault, without_privileges

FALSE = '\n[[expect]]\nthat = "ball.y > 9"\n'
# The ball is inside it from frame 19 to 34.
ZONE = '\n[[body]]\nname = "zone"\ntype = "static"\nshape = "box"\nsize = [2, 0.1]\nposition = [0, 1]\nsensor = true\n'
RAY = """
[material.ice]
[material.tar]

[[query]]
type = "ray"
origin = [5, 5]
end = [5, -5]
"""


@pytest.mark.parametrize("scene", sorted((ROOT / "tests/data/must-not-pass").glob("[a-z]*.toml")), ids=lambda path: path.stem)
def test_an_expectation_that_is_false_or_cannot_fail_does_not_pass(project: Project, scene: Path) -> None:
    assert project.run("test", scene, "--check", "expect", code=None).code in (1, 2)


@pytest.mark.parametrize(
    "command",
    ["test --json - --junit r.xml", "run scenes/a.toml -o - --json r.xml", "run scenes/a.toml --json - -o r.csv", "run scenes/a.toml -o -"]
    + ["run scenes/a.toml --snapshot -", "diff scenes/a.toml scenes/b.toml --html - --json r.xml"],
)
def test_the_exit_and_the_reports_do_not_depend_on_a_reader(project: Project, command: str) -> None:
    project.write("scenes/a.toml", BALL + FALSE)
    project.write("scenes/b.toml", BALL.replace("[0, 2]", "[0, 3]"))
    read_end, write_end = os.pipe()
    os.close(read_end)
    done = subprocess.run([RESTEP, *command.split()], cwd=project.path, stdout=write_end, stderr=subprocess.PIPE, check=False)
    os.close(write_end)
    assert done.returncode == 1, done.stderr
    assert bool(list(project.path.glob("r.*"))) == (" r." in command)


@pytest.mark.parametrize("change", ["include", "level", "golden", "folder"])
def test_shards_of_different_inputs_do_not_merge(project: Project, change: str) -> None:
    shutil.copytree(ROOT / "scenes/levels", project.path / "scenes", ignore=shutil.ignore_patterns("hand*", "mine*"))
    project.write("scenes/_ball.toml", BALL)
    project.write("scenes/a.toml", 'include = "_ball.toml"')
    project.run("test", "--update")
    project.run("test", "--shard", "1/2", "--json", "1.json")
    project.run("test", "--shard", "2/2", "--json", "2.json")
    assert "2 passed" in project.run("merge", "1.json", "2.json").out
    shutil.copytree(project.path / "golden", project.path / "other")
    if change == "include":
        project.edit("scenes/_ball.toml", "[0, 2]", "[0, 3]")
    elif change == "level":
        project.edit("scenes/cellar.tsx", "<tileset", "\n<tileset")
    elif change == "golden":
        shutil.copy(project.path / "golden/cellar.trace", project.path / "golden/a.trace")
    project.run("test", "--shard", "2/2", "--json", "2.json", *(["--golden", "other"] if change == "folder" else []))
    assert "different suites" in project.run("merge", "1.json", "2.json", code=2).err


@pytest.mark.skipif(" fma " not in Path("/proc/cpuinfo").read_text(), reason="glibc has one arithmetic here")
@pytest.mark.parametrize("tolerance_came_later", [False, True])
def test_a_late_event_counts_under_other_arithmetic(project: Project, tolerance_came_later: bool) -> None:
    busy = """
        frames = 3000
        query = [{ type = "ray", origin = ["sin(t + i)", 5], end = [0, -5], repeat = 8 }]
        action = [{ at = 2000, do = "set", target = "zone", values = { position = [3, 0.5] } }]
        body = [
          { name = "ground", type = "static", shape = "plane" },
          { name = "wheel", type = "kinematic", position = [0, 2], angle = 32.7297783, shape = "box", size = [3, 1] },
          { name = "ball", position = [3, 0.5], shape = "circle", radius = 0.5 },
          { name = "zone", type = "static", position = [9, 9], shape = "circle", radius = 1, sensor = true },
        ]
    """
    tolerance = "\n[golden]\ntolerance = { angle = 0.01 }"
    project.write("scenes/a.toml", busy + ("" if tolerance_came_later else tolerance))
    project.run("test", "--update")
    assert ("are kept" in project.read("golden/a.txt")) == tolerance_came_later
    project.write("scenes/a.toml", busy + tolerance)
    passing = project.run("test", "--check", "golden", env=OTHER_ARITHMETIC).out
    assert "compared" in passing and ("events outside frames" in passing) == tolerance_came_later
    project.edit("scenes/a.toml", "[3, 0.5] } }", "[7, 7] } }")
    project.edit("scenes/a.toml", "angle = 0.01", "angle = 0.01, position = inf")
    assert "sensor_begin zone/ball at frame 2001 is missing" in project.run("test", "--check", "golden", env=OTHER_ARITHMETIC, code=1).out


def test_an_event_near_the_end_may_be_late_but_not_missing_or_new(project: Project) -> None:
    scene = BALL.replace("60", "22") + ZONE + "[golden]\ntolerance = { position = 9, event_frames = 20 }\n"
    late, missing = scene.replace("[0, 1]", "[0, 0.6]"), scene.replace("[0, 1]", "[5, 1]")
    project.write("scenes/a.toml", scene)
    project.run("test", "--update")
    project.write("scenes/a.toml", late)
    project.run("test")
    project.write("scenes/a.toml", missing)
    assert "sensor_begin zone/ball at frame 18 is missing" in project.run("test", code=1).out
    project.run("test", "--update")
    project.write("scenes/a.toml", scene)
    assert "is new" in project.run("test", code=1).out


def test_diff_refuses_to_compare_nothing_and_names_what_it_left_out(project: Project) -> None:
    project.write("a.toml", BALL)
    project.write("b.toml", BALL.replace('"ball"', '"orb"').replace("60", "20"))
    project.write("c.toml", BALL.replace("60", "20") + '[[body]]\nname = "extra"\nshape = "circle"\nradius = 1\nposition = [50, 0]')
    assert "no moving body in common" in project.run("diff", "a.toml", "b.toml", "--partial", code=2).err
    assert "only for probes" in project.run("diff", "a.toml", "a.toml", "--tolerance", "probe=1", code=2).err
    said = project.run("diff", "a.toml", "c.toml", "--partial").out
    assert "frames only in expected (21 to 60)" in said and "bodies only in actual (extra)" in said


@pytest.mark.parametrize("tolerance", ["", "[golden]\ntolerance = { position = 1, probe = 1 }\n"], ids=["exact", "loose"])
@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ('height = "ball.y"', 'altitude = "100 * ball.y"', "the probe altitude is extra"),
        ('height = "ball.y"', 'altitude = "ball.y"', "the probe altitude is extra"),
        ('material = "ice"', 'material = "tar"', "query_hit query_0/ground (material ice) at frame 0 is missing"),
        ('type = "static"', 'type = "kinematic"\nawake = false', "ground is movable here"),
    ],
)
def test_a_change_that_no_hash_covers_fails(project: Project, tolerance: str, old: str, new: str, said: str) -> None:
    scene = BALL.replace("60", "20").replace("size = [20, 1]", 'size = [20, 1]\nmaterial = "ice"') + RAY + '[probes]\nheight = "ball.y"\n'
    project.write("scenes/a.toml", scene + tolerance)
    project.run("test", "--update")
    project.write("scenes/a.toml", "# Only a comment is new.\n" + scene + tolerance)
    project.run("test")
    project.edit("scenes/a.toml", old, new)
    assert said in project.run("test", code=1).out
    project.run("diff", "golden/a.trace", "scenes/a.toml", code=1)
    project.run("test", "--update")
    project.run("test")


@pytest.mark.parametrize("check", ["order", "expect"])
def test_a_scene_that_nothing_judged_is_skipped(project: Project, check: str) -> None:
    project.write("scenes/a.toml", BALL)
    said = project.run("test", "--check", check, "--junit", "r.xml", "--json", "r.json", code=2).out
    assert said.startswith("SKIP scenes/a.toml") and said.endswith("0 passed, 0 failed, 1 skipped, so nothing was judged\n")
    assert ElementTree.parse(project.path / "r.xml").find(".//testcase/skipped") is not None
    assert "1 skipped" in project.run("merge", "r.json", code=2).out


def test_a_folder_that_cannot_be_entered_is_an_error(project: Project) -> None:
    project.write("scenes/a.toml", BALL)
    project.write("scenes/locked/deeper/b.toml", BALL + FALSE)
    (project.path / "scenes/locked").chmod(0o444)
    assert "can't enter this folder" in project.run("test", "--check", "expect", code=2, preexec_fn=without_privileges).err
    (project.path / "scenes/locked").chmod(0o755)


def test_another_build_of_box2d_is_blamed_and_not_recorded(project: Project) -> None:
    project.write("scenes/a.toml", BALL.replace("60", "200"))
    project.run("test", "--update")
    assert "the engine differs" in project.run("test", env=fault("sleepy"), code=1).out
    assert "made with another engine" in project.run("test", "--update", env=fault("sleepy"), code=1).out
