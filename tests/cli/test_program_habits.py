"""What real games do, and restep must follow without changing them: plug-ins, levels, respawns, callbacks and heaps."""

import csv
import io
import subprocess
from pathlib import Path

import pytest
from conftest import ROOT, Project
from test_record import ALLOW, PROGRAMS, program_scene

HABITS = PROGRAMS / "habits"
LAVA = '[[expect]]\nevent = "contact_begin"\na = "hero"\nb = "lava"\ncount = 0\n'

# Box2D's names, with none of its layouts. `Step` shows whose it is.
FOREIGN_BOX2D = """
extern "C" int printf(const char*, ...);
struct b2Vec2 { float x, y; };
struct b2Version { int major, minor, revision; } b2_version = {2, MINOR, 0};
struct b2World { b2World(const b2Vec2&); void Step(float, int, int); };
b2World::b2World(const b2Vec2&) {}
void b2World::Step(float, int, int) { printf("0,own_%d,1\\n", MINOR); }
b2World* world;
extern "C" void start() { static b2World only({0, -10}); world = &only; }
extern "C" void step() { world->Step(1, 1, 1); }
"""


def foreign_module(project: Project, minor: int) -> Path:
    project.write("module.cpp", FOREIGN_BOX2D)
    options = ["-shared", "-fPIC", "-O1", "-foptimize-sibling-calls", f"-DMINOR={minor}"]
    subprocess.run(["g++", *options, "module.cpp", "-o", f"{minor}.so"], cwd=project.path, check=True)
    return project.path / f"{minor}.so"


def rows(text: str) -> list[dict[str, str]]:
    return list(csv.DictReader(io.StringIO(text)))


def test_each_plug_in_keeps_its_own_box2d(project: Project) -> None:
    modules = [foreign_module(project, minor) for minor in (3, 4)]
    project.write("game.py", "import ctypes, sys\nfor path in sys.argv[1:]:\n    m = ctypes.CDLL(path)\n    m.start()\n    m.step()\n")
    # A later program is the one that is recorded, so these only have the tap in them.
    script = f"RESTEP_TAP= /usr/bin/python3 game.py {modules[0]} {modules[1]} > said; {HABITS} none"
    project.run("record", "--", "sh", "-c", script)
    assert project.read("said") == "0,own_3,1\n0,own_4,1\n"
    for module, words in zip(modules, ["has Box2D 2.3", "lays out its objects differently"]):
        assert words in project.run("record", "--", "/usr/bin/python3", "game.py", module, code=2).err
    project.write("a.toml", program_scene("sh", "-c", f"echo frame,body,x; /usr/bin/python3 game.py {modules[1]}; echo 1,own_4,2", rest="table = true"))
    project.run("test", "a.toml", ALLOW, "--update")


def test_a_run_follows_the_game_into_its_next_world(project: Project) -> None:
    rest = '[[expect]]\nalways = "hero.y > 0 && world.number == (frame > 60)"\n'
    project.write("a.toml", program_scene(HABITS, "two_levels", 0, rest=rest))
    assert project.run("run", "a.toml", ALLOW, "--json", "-").json()["frames"] == 120
    project.write("a.toml", program_scene(HABITS, "two_levels", -500, rest=rest))
    assert "world.number = 1" in project.run("run", "a.toml", ALLOW, code=1).err
    assert project.run("run", "a.toml", ALLOW, "--set", "program.world=0", "--json", "-").json()["frames"] == 60
    result = project.run("record", "-o", "b.toml", "--", HABITS, "two_levels")
    assert "replays bit for bit" in result.out and "leaves out frames 61 to 120" in result.err


def test_worlds_that_step_in_turn_need_a_choice(project: Project) -> None:
    assert "choose with `world = 1`" in project.run("record", "--", PROGRAMS / "misbehaving", "two_worlds", code=2).err


@pytest.mark.parametrize(("habit", "names"), [("respawn", ""), ("overlap", ""), ("unnamed", 'names = { hero = "it.mass == 1", lava = "it.x == 5 && it.mass == 0" }\n')])
def test_a_name_passes_on_once_its_holder_is_gone(project: Project, habit: str, names: str) -> None:
    project.write("a.toml", program_scene(HABITS, habit, rest=names + LAVA))
    result = project.run("run", "a.toml", ALLOW, "-o", "-", code=1)
    assert "`lava` with `hero`" in result.err
    assert [round(float(row["x"])) for row in rows(result.out) if row["body"] == "hero" and row["frame"] in ("0", "60")] == [0, 5]
    project.run("test", "a.toml", ALLOW, "--check", "determinism")


def test_a_playthrough_passes_a_name_on_too(project: Project) -> None:
    project.run("record", "-o", "a.toml", "--", HABITS, "respawn")
    project.write("a.toml", project.read("a.toml") + LAVA)
    assert "`lava` with `hero`" in project.run("run", "a.toml", code=1).err


@pytest.mark.parametrize(
    ("names", "code", "words"),
    [
        ('{ bird = "it.width == 0.5 && it.height == 1 && !it.fixed_rotation" }', 0, "60 frames"),
        ('{ hero = "it.mass > 0" }', 2, "two living bodies match `hero`, at (0, 1.01) and at (-9, 50)"),
        ('{ a = "it.y > 9", b = "it.x < -5" }', 2, "matches both `a` and `b`"),
        ('{ hero = "it.mass > 40" }', 1, "no body of the program ever matched `hero`"),
        ('{ hero = "it.mas > 40" }', 2, "did you mean `mass`"),
        ('{ hero = "frame > 3" }', 2, "must read `it`"),
        ('{ world = "it.mass > 0" }', 2, "can't be a body's name"),
        ('"hero"', 2, "a.toml:3"),
    ],
)
def test_a_name_fits_one_body(project: Project, names: str, code: int, words: str) -> None:
    project.write("a.toml", program_scene(HABITS, "unnamed", rest=f"names = {names}\n"))
    result = project.run("run", "a.toml", ALLOW, code=code)
    assert words in result.out + result.err


@pytest.mark.parametrize(("habit", "code"), [("crash", 3), ("close_files", 3), ("_exit", 0), ("quick_exit", 0)])
def test_a_recording_that_is_cut_off_broke(project: Project, habit: str, code: int) -> None:
    result = project.run("record", "--json", "-", "--", "sh", "-c", f"{HABITS} {habit}; true", code=code)
    assert result.json()["frames"] == 20
    assert ("at frame 21: the recording was cut off" in result.err) == (code != 0)


def test_a_program_that_ends_before_its_frames_fails(project: Project) -> None:
    project.write("a.toml", "frames = 600\n" + program_scene(HABITS, "none", rest='[[expect]]\nalways = "hero.y > 0"\nto = 500\n'))
    assert "ended at frame 60, before frame 600" in project.run("run", "a.toml", ALLOW, code=1).err
    project.run("test", "a.toml", ALLOW, "--update", code=1)
    assert not (project.path / "golden/a.trace").exists()
    assert "stopped at frame 60" in project.run("run", "a.toml", ALLOW, "--set", "stop_when=frame == 60").out


@pytest.mark.parametrize("words", [("by_address", 60), ("by_address", 700), ("by_address", 300_000), ("uninitialised",), ("none",)])
def test_determinism_finds_what_depends_on_the_heap(project: Project, words: tuple[object, ...]) -> None:
    project.write("a.toml", program_scene(HABITS, *words))
    project.run("test", "a.toml", ALLOW, "--check", "determinism", code=0 if words == ("none",) else 1)


def test_determinism_says_when_it_could_not_change_the_heap(project: Project) -> None:
    script = f"LD_PRELOAD=$(echo $LD_PRELOAD | tr : '\\n' | grep -v restep_heap | paste -sd:) {HABITS} by_address 60"
    project.write("a.toml", program_scene("sh", "-c", script))
    assert "another heap" in project.run("test", "a.toml", ALLOW, "--check", "determinism").out


@pytest.mark.parametrize("habit", ["callback_settings", "third_body", "rope"])
def test_what_callbacks_and_setters_do_on_the_side_replays(project: Project, habit: str) -> None:
    assert "replays bit for bit" in project.run("record", "-o", "a.toml", "--", HABITS, habit, 3).out


def test_a_replay_that_differs_has_the_cause_that_the_tap_saw(project: Project) -> None:
    result = project.run("record", "-o", "a.toml", "--", HABITS, "after_solving", code=1)
    assert "after Box2D had begun to solve the step" in result.out + result.err


@pytest.mark.parametrize(
    ("habit", "old", "new", "words"),
    [
        ("jump", 5.5, 5.4, "hero: impulse = [0, 5.4] (or vy = 5.4); golden has hero: impulse = [0, 5.5] (or vy = 5.5)"),
        ("jump", 5.5, 0, "a missing call, which golden has: hero: impulse = [0, 5.5]"),
        ("jump", 0, 5.5, "a new call, which golden doesn't have: hero: impulse = [0, 5.5]"),
        ("time_step", 0.02, 0.025, "the world: Step with time_step = 0.025; golden has time_step = 0.02"),
    ],
)
def test_the_report_names_the_call_that_differs(project: Project, habit: str, old: float, new: float, words: str) -> None:
    project.write("a.toml", program_scene(HABITS, habit, old))
    project.run("test", "a.toml", ALLOW, "--update")
    project.write("a.toml", program_scene(HABITS, habit, new))
    assert words in project.run("test", "a.toml", ALLOW, "--check", "golden", code=1).out


def test_times_follow_the_sum_of_the_steps(project: Project) -> None:
    project.write("a.toml", program_scene(HABITS, "time_step", 0.01, rest='[[expect]]\nalways = "near(bird.vy, -10 * t, 1e-4)"\n'))
    project.run("run", "a.toml", ALLOW, "-o", "a.trace")
    # Free fall tells the time, and is linear, so blended frames tell it too.
    for options in ([], ["--fps", 70]):
        falling = [row for row in rows(project.run("export", "a.trace", "-o", "-", *options).out) if row["body"] == "bird"]
        assert float(falling[-1]["time"]) == pytest.approx(0.9, abs=0.02)
        assert [float(row["vy"]) for row in falling] == pytest.approx([-10 * float(row["time"]) for row in falling], abs=1e-4)


def test_the_executable_is_one_of_the_scenes_files(project: Project) -> None:
    def build(height: int) -> None:
        project.write("game", f"#!/bin/sh\nprintf 'frame,body,y\\n0,hero,1\\n1,hero,{height}\\n'\n").chmod(0o755)

    project.write("a.toml", program_scene("./game", rest="table = true"))
    build(1)
    project.run("test", "a.toml", ALLOW, "--update")
    build(-9)
    project.run("test", "a.toml", ALLOW, code=1)
    build(1)
    assert "this is stale" in project.run("accept", "a.toml", code=2).err
    project.run("test", "a.toml", ALLOW)


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b"#!/bin/sh\nLD_PRELOAD= " + bytes(HABITS) + b" none\n", "sets LD_PRELOAD"),
        (b"#!/bin/sh\nexit\n\0b2CreateWorld\0", "has Box2D 3"),
        (b"#!/bin/sh\nexit\n\0b2_world.cpp\0", "has Box2D 2.4 linked into it"),
    ],
)
def test_with_nothing_recorded_the_message_names_what_was_found(project: Project, content: bytes, words: str) -> None:
    project.write("game", content).chmod(0o755)
    assert words in project.run("record", "--", "./game", code=2).err


def test_a_launcher_may_close_the_taps_socket(project: Project) -> None:
    project.write("launch.py", f"import subprocess\nsubprocess.run(['{HABITS}', 'none'])\n")
    assert project.run("record", "--json", "-", "--", "/usr/bin/python3", "launch.py").json()["frames"] == 60


def test_the_run_that_was_judged_is_the_one_that_is_compared_and_recorded(project: Project) -> None:
    script = "echo >> runs; printf 'frame,body,y\\n0,a,0\\n1,a,%s\\n' $(cat height)"
    project.write("a.toml", program_scene("sh", "-c", script, rest="table = true\n[golden]\ntolerance.position = 0.1\n"))
    project.write("height", "1")
    project.run("test", "a.toml", ALLOW, "--update")
    assert project.read("runs").count("\n") == 2  # The second is that of `determinism`.
    project.write("height", "1.01")
    assert "y, events on 2 frames; not compared: x, angle" in project.run("test", "a.toml", ALLOW, "--check", "golden").out
    assert project.read("runs").count("\n") == 3


def test_a_tolerance_for_columns_that_a_table_lacks_compares_nothing(project: Project) -> None:
    project.write("a.toml", program_scene("cat", "t.csv", rest="table = true\n[golden]\ntolerance = { position = inf, velocity = 0.1 }\n"))
    project.write("t.csv", "frame,body,y\n0,a,0\n1,a,1\n")
    project.run("test", "a.toml", ALLOW, "--update")
    project.write("t.csv", "frame,body,y\n0,a,0\n1,a,50\n")
    assert "nothing was compared" in project.run("test", "a.toml", ALLOW, code=1).out


def test_a_golden_of_format_2_passes_and_explains(project: Project) -> None:
    """Its second hero is `hero_1`, and it has the calls as sentences."""
    project.write("golden/a.trace", (ROOT / "tests/data/format-2/respawn.trace").read_bytes())
    project.write("a.toml", program_scene("./game"))
    project.write("game", f"#!/bin/sh\nexec {HABITS} respawn\n").chmod(0o755)
    if "arithmetic" in project.run("diff", "golden/a.trace", "a.toml", ALLOW, code=None).out:
        pytest.skip("this machine computes differently")
    project.run("test", "a.toml", ALLOW, "--check", "golden")
    project.write("game", f"#!/bin/sh\nexec {HABITS} respawn 4\n")
    assert "bird: spawn with position = [-9, 54]; golden has position = [-9, 50]" in project.run("test", "a.toml", ALLOW, code=1).out


def test_a_programs_joints_and_energy_follow_physics(project: Project) -> None:
    project.write("a.toml", (ROOT / "tests/programs/machines.toml").read_text())
    (project.path / "machines").symlink_to(PROGRAMS / "machines")
    assert "6 passed" in project.run("run", "a.toml", ALLOW).out
