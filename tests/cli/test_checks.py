"""Each check is seen to fail, and to say why."""

import shutil
from pathlib import Path

import pytest
from conftest import BALL, ROOT, Project
from scenes import FREE_FALL, OTHER_ARITHMETIC, PILE, fault

FALSE = '\n[[expect]]\nname = "it flies"\nalways = "ball.y > 1 && t >= 0"\n'


def test_a_changed_impulse_in_a_pile_is_pinned_to_the_next_frame(project: Project) -> None:
    project.write("scenes/pile.toml", PILE)
    project.run("test", "--update")
    assert (project.path / "golden/pile.trace").stat().st_size < 135_000
    assert "241 with poses" not in (project.path / "golden/pile.txt").read_text()
    project.run("run", "scenes/pile.toml", "-o", "before.csv", "--bodies", "crate_195", "--from", 143, "--to", 143)

    project.edit("scenes/pile.toml", "value = [3, 0]", "value = [3.01, 0]")
    result = project.run("test", "--json", "-", code=1)
    difference = result.json()["scenes"][0]["difference"]
    assert (difference["frame"], difference["body"], difference["field"]) == (143, "crate_195", "vx")
    assert difference["expected"] == float((project.path / "before.csv").read_text().splitlines()[1].split(",")[6])
    assert difference["actual"] > difference["expected"]
    for part in ("first difference at frame 143 (2.383 s): crate_195.vx is", "spread", "action.0.value [3, 0] -> [3.01, 0]"):
        assert part in result.err


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("restitution = 0.5", "restitution = 0.5\nfriction = 0.5\nvelocity = [1, 0]", "body.ball.friction 0.6 -> 0.5"),
        ("frames = 60", "frames = 70", "first difference at frame 61"),
        ("frames = 60", "frames = 50", "frames 60 -> 50"),
        ('name = "ball"', 'name = "orb"', "body.orb added; body.ball removed"),
        ("[0, 2]", "[0, 2.5]", "contact_begin ground/ball is 5 frames late"),
        ("frames = 60", 'frames = 60\n[probes]\nheight = "ball.y"', "the probe height"),
    ],
)
def test_a_mismatch_names_the_edit(project: Project, old: str, new: str, said: str) -> None:
    project.write("scenes/ball.toml", BALL)
    project.run("test", "--update")
    project.edit("scenes/ball.toml", old, new)
    result = project.run("test", code=1)
    assert said in result.out
    assert "cause" not in result.out


def test_a_changed_program_is_not_blamed_on_the_scene(project: Project) -> None:
    project.write("scenes/pile.toml", PILE)
    project.run("test", "--update")
    report = project.run("test", "--check", "golden", env=fault("drift"), code=1).out
    assert "first difference at frame 20" in report
    assert "the golden's own scene no longer gives its hashes" in report
    assert "changed since golden" not in report


def test_a_noisy_step_fails_determinism(project: Project) -> None:
    project.write("ball.toml", BALL)
    scene = project.run("test", "ball.toml", "--check", "determinism", "--json", "-", env=fault("noise"), code=1).json()["scenes"][0]
    assert scene["checks"] == {"determinism": "fail"}
    assert (scene["difference"]["frame"], scene["difference"]["body"]) == (20, "ball")


@pytest.mark.parametrize("check", ["continuation", "rollback"])
def test_a_state_with_a_piece_left_out_fails(project: Project, check: str) -> None:
    project.write("pile.toml", PILE.replace("[20, 10]", "[20, 1]").replace("crate_195", "crate_10"))
    result = project.run("test", "pile.toml", "--check", f"determinism,{check}", "--json", "-", env=fault("forget"), code=1)
    scene = result.json()["scenes"][0]
    assert scene["checks"] == {"determinism": "pass", check: "fail"}
    assert scene["difference"]["body"].startswith("crate_")


def test_a_false_expectation_shows_its_frame_line_and_values(project: Project) -> None:
    project.write("ball.toml", BALL + FALSE)
    result = project.run("run", "ball.toml", code=1)
    assert "ball.toml:20:10: error: it flies: `ball.y > 1 && t >= 0` is false at frame 27 (0.450 s): ball.y = 0.96" in result.err
    assert "t = 0.45" in result.err
    assert project.run("test", "ball.toml", "--check", "expect", "--json", "-", code=1).json()["scenes"][0]["checks"] == {"expect": "fail"}


@pytest.mark.parametrize(
    ("expectation", "said"),
    [
        ('that = "ball.y > 9"', "is false at frame 60"),
        ('eventually = "ball.y > 9"', "was never true"),
        ('eventually = "it.y > 1"\neach = "*"', "was never true for `ground`"),
        ('event = "contact_begin"\ncount = 0', "1 contact_begin event matched, and exactly 0 should"),
        ('event = "contact_begin"\nmin_count = 5', "at least 5"),
        ('event = "contact_begin"\nwhere = "event.speed > 99"', "0 contact_begin events matched"),
        ('that = "1 / ball.x > 0"', "couldn't be evaluated"),
        ('always = "late.y < 9"', "`late` doesn't exist now"),
        ('that = "it.y < 9"\neach = "late"\nat = 5', "judged nothing"),
    ],
)
def test_each_form_of_expectation_can_fail(project: Project, expectation: str, said: str) -> None:
    spawn = '[[action]]\ndo = "spawn"\nat = 50\nbody = { name = "late", position = [5, 5], shape = "circle", radius = 1 }'
    project.write("ball.toml", f"{BALL}\n{spawn}\n[[expect]]\n{expectation}\n")
    assert said in project.run("run", "ball.toml", code=1).err


def test_cold_restore_fails_a_pile_and_passes_free_fall(project: Project) -> None:
    project.write("scenes/pile.toml", PILE)
    project.write("scenes/fall.toml", FREE_FALL)
    result = project.run("test", "--check", "cold-restore", code=1)
    assert "PASS scenes/fall.toml" in result.out
    for part in ("FAIL scenes/pile.toml  cold-restore", "carried over at frame", "first difference at frame", "largest"):
        assert part in result.out


def test_order_needs_a_tolerance_and_fails_a_pile(project: Project) -> None:
    tolerance = "\n[golden]\ntolerance = { position = 0.001 }\n"
    project.write("scenes/a_plain.toml", BALL)
    project.write("scenes/b_ball.toml", BALL + tolerance)
    project.write("scenes/c_pile.toml", PILE + tolerance)
    report = project.run("test", "--check", "order", "--json", "-", code=1).json()
    assert [scene["checks"]["order"] for scene in report["scenes"]] == ["skip", "pass", "fail"]


def test_a_tolerance_passes_small_changes_and_says_what_it_left_out(project: Project) -> None:
    project.write("scenes/ball.toml", BALL + "\n[golden]\ntolerance = { position = 0.2, event_frames = 1 }\n")
    project.run("test", "--update")
    project.edit("scenes/ball.toml", "[0, 2]", "[0, 2.05]")
    assert "on 61 frames; not compared: vx, vy, omega" in project.run("test").out
    assert "1 frame late" in project.run("test", "--set", "golden.tolerance.event_frames=0", code=1).out
    project.edit("scenes/ball.toml", "[0, 2.05]", "[0.3, 2]")
    assert "frame 0 (0.000 s): ball.x is 0.3, golden has 0" in project.run("test", code=1).out


@pytest.mark.skipif(" fma " not in Path("/proc/cpuinfo").read_text(), reason="glibc has one arithmetic here")
def test_other_arithmetic_is_blamed_and_not_recorded(project: Project) -> None:
    shutil.copy(ROOT / "scenes/pitfalls/pendulum_awkward_angle.toml", project.write("scenes/pendulum.toml", ""))
    project.run("test", "--update")
    golden = (project.path / "golden/pendulum.trace").read_bytes()
    report = project.run("test", env=OTHER_ARITHMETIC, code=1).out
    assert "the engine's arithmetic differs" in report
    assert "changed since golden" not in report
    assert "--force" in project.run("accept", code=2).err
    assert "--force" in project.run("test", "--update", env=OTHER_ARITHMETIC, code=1).out
    assert (project.path / "golden/pendulum.trace").read_bytes() == golden
    project.run("test", "--update", "--force", env=OTHER_ARITHMETIC)
    project.run("test", env=OTHER_ARITHMETIC)


@pytest.mark.parametrize(("depth", "code"), [("2", 0), ("20", 1), ("0.4s", 1)])
def test_the_rollback_depth_is_how_far_it_goes_back(project: Project, depth: str, code: int) -> None:
    """This fault strikes at a restored world's 20th step, and only a deep rollback takes so many."""
    project.write("a.toml", FREE_FALL)
    said = project.run("test", "a.toml", "--check", "rollback", "--rollback-depth", depth, env=fault("late"), code=code).out
    assert (f"--rollback-depth {depth}" in said) == bool(code)
