"""Programs on the virtual clock, with no window: time, entropy, logged inputs and restep.h."""

import os
import re
import shutil
import signal
import subprocess
from pathlib import Path

import pytest
from conftest import RESTEP, ROOT, Project, wait_until

PROGRAMS = RESTEP.parent / "programs"
ALLOW = "--allow-programs"


def pad_scene(habit: str = "", top: str = "", rest: str = "") -> str:
    return (
        (top or "inputs = [{ time = 0.5, start = 1 }, { time = 1, push = 1 }]")
        + f'\n[program]\ncommand = ["{PROGRAMS}/pad_game", "{habit}"]\n'
        + "[input.start]\nvalues = [0, 1]\n[input.push]\nrange = [0, 1]\n"
        + rest
    )


def test_time_and_entropy_depend_only_on_the_seed(project: Project) -> None:
    def readings(seed: int) -> dict[str, int]:
        printed = project.run("run", "a.toml", ALLOW, "--set", f"seed={seed}").err
        return {name: int(value) for name, value in re.findall(r"^(\w+) (\d+)$", printed, re.MULTILINE)}

    project.write("a.toml", f'[program]\ncommand = ["{PROGRAMS}/clocks"]\nclock = "virtual"\n')
    first, again, other = readings(1), readings(1), readings(2)
    assert first == again
    lengths = {"step": 250_000, "sleep": 1_000_000, "usleep": 1500, "poll": 700_000, "select": 1_000_005}
    lengths |= {"busy": 100_000, "condition": 3000, "future": 4000, "thread": 0, "home_is_empty": 1}
    assert first | lengths == first
    assert {name for name in first if first[name] != other[name]} == {"time", "random_device", "getrandom", "syscall", "urandom"}


def test_a_sound_driver_takes_nothing_from_the_games_rand(project: Project) -> None:
    def drawn_beside(library: str) -> str:
        shutil.copy(project.path / "library.so", project.path / library)
        program = f"[program]\ncommand = ['./game']\nclock = 'virtual'\ntable = true\nenv.LD_PRELOAD = './{library}'\n"
        project.write("a.toml", program)
        project.run("run", "a.toml", ALLOW, "-o", "a.csv")
        return project.read("a.csv").splitlines()[1].split(",")[3]

    project.write("library.c", "#include <stdlib.h>\n__attribute__((constructor)) void start(void) { srand(7); rand(); random(); }\n")
    prints = r'printf("frame,body,x,y\n0,a,%d,0\n1,a,0,0\n", rand() % 1000);'
    project.write("game.c", f"#include <stdio.h>\n#include <stdlib.h>\nint main(void) {{ {prints} }}\n")
    subprocess.run("gcc -shared -fPIC library.c -o library.so && gcc game.c -o game", shell=True, cwd=project.path, check=True)
    # glibc's first number is 1804289383. A library of the game's own shares its generator.
    assert drawn_beside("libpulsecommon-16.so") == "383" != drawn_beside("libengine.so")


@pytest.mark.skipif(os.path.exists("/dev/snd"), reason="this machine has sound")
@pytest.mark.parametrize(("server", "drivers"), [({}, ["dummy", "dummy"]), ({"PULSE_SERVER": "unix:/dev/null"}, ["own", "dummy"])])
def test_a_player_with_no_sound_gets_the_silent_driver_of_the_replay(project: Project, server: dict[str, str], drivers: list[str]) -> None:
    game = ["sh", "-c", f"echo $SDL_AUDIODRIVER >> drivers; exec {PROGRAMS}/pad_game"]
    player = {"SDL_AUDIODRIVER": "own", "XDG_RUNTIME_DIR": str(project.path)} | server
    project.run("record", "--test", "a.toml", "--frames", 2, "--", *game, env=player)
    assert project.read("drivers").split()[:2] == drivers


def test_on_the_real_clock_the_second_run_sees_another_date(project: Project) -> None:
    script = 'echo frame,body,x,y; echo 0,ball,$(date +%Y),0'
    project.write("a.toml", f"[program]\ncommand = ['sh', '-c', '{script}']\ntable = true\n")
    assert "read the clock" in project.run("test", "a.toml", ALLOW, "--check", "determinism", code=1).out


def test_a_log_goes_by_the_games_clock_and_probes_are_read(project: Project) -> None:
    # The menu ends at 0.5 s, and a step takes 20 ms, so the push begins with step 26.
    rest = '[[expect]]\nalways = "score == frame && (hero.vx > 0) == (frame >= 26) && push == (frame >= 26)"\nfrom = 1\n'
    project.write("a.toml", pad_scene(rest=rest))
    project.run("test", "a.toml", ALLOW, "--update")
    project.edit("a.toml", "time = 1,", "time = 1.02,")
    assert "(1 s): push 1 -> 0" in project.run("test", "a.toml", ALLOW, code=1).out


def test_a_log_by_frame_is_read_between_that_step_and_the_next(project: Project) -> None:
    top = "inputs = [{ frame = 0, start = 1 }, { frame = 9, push = 1 }]"
    project.write("a.toml", pad_scene(top=top, rest='[[expect]]\nalways = "(hero.vx > 0) == (frame > 9) && push == (frame >= 9)"\n'))
    project.run("test", "a.toml", ALLOW, "--check", "expect")


def test_a_probe_that_the_scene_never_mentions_is_guarded(project: Project) -> None:
    project.write("a.toml", pad_scene())
    project.run("test", "a.toml", ALLOW, "--update")
    project.write("a.toml", pad_scene("scores_double"))
    assert "score" in project.run("test", "a.toml", ALLOW, code=1).out


@pytest.mark.parametrize(
    ("rest", "message"),
    [
        ('[[expect]]\nnever = "scor < 0"\n', "`scor` is unknown: the program never set it with `restep_probe`; did you mean `score`?"),
        ("[input.brake]\nvalues = [0, 1]\n", 'the program never called restep_input("brake", ...)'),
        ('[input.jump]\nkey = "Space"\n', "the program never read the keys or the mouse"),
    ],
)
def test_what_the_game_never_touches_fails(project: Project, rest: str, message: str) -> None:
    project.write("a.toml", pad_scene(rest=rest))
    result = project.run("test", "a.toml", ALLOW, "--check", "expect", code=1)
    assert message in result.out + result.err


def test_a_game_that_stays_in_its_menu_is_told_what_was_seen(project: Project) -> None:
    project.write("a.toml", pad_scene(top="frames = 10"))
    assert "it showed 0 pictures and looked for input 251 times in 5.0 s" in project.run("run", "a.toml", ALLOW, code=2).err


def test_a_save_that_forgets_a_spin_fails_continuation(project: Project) -> None:
    def continuation(habit: str, code: int) -> str:
        project.write("a.toml", pad_scene(habit))
        return project.run("test", "a.toml", ALLOW, "--check", "continuation", code=code).out

    assert "1 passed" in continuation("", 0)
    report = continuation("forgets_spin", 1)
    assert "once it has saved and loaded at frame 7" in report and "first difference at frame 8" in report and "wheel." in report


def test_a_file_that_changes_the_next_run_is_named(project: Project) -> None:
    project.write("a.toml", pad_scene("saves"))
    assert "the game wrote progress.txt" in project.run("test", "a.toml", ALLOW, "--check", "determinism", code=1).out
    report = project.run("record", "--test", "b.toml", "--", PROGRAMS / "pad_game", "saves", code=1).out
    assert "first difference at frame 0" in report and "the game wrote progress.txt" in report
    assert (project.path / "b.inputs.csv").exists() and not (project.path / "golden").exists()


def test_record_makes_a_test_of_what_restep_input_was_given(project: Project) -> None:
    command = ("record", "--test", "tests/a.toml", "--frames", 20, "--", PROGRAMS / "pad_game")
    assert "# hero, in" in project.run(*command).out
    assert project.read("tests/a.inputs.csv").startswith(f"time,push,start\n0,0,0\n0.12,{1 / 7},1\n0.14,{2 / 7},1\n")
    assert 'probes = ["score"]' in project.read("tests/a.toml")
    project.run("test", "tests", ALLOW)
    project.write("tests/a.toml", project.read("tests/a.toml") + '[[expect]]\nalways = "hero.x >= 0"\n')
    assert "holds more than a recording" in project.run(*command, code=2).err


def test_batch_plays_each_seed_with_its_own_random_inputs(project: Project) -> None:
    project.write("a.toml", pad_scene(top='inputs = "random"\nframes = 50'))
    for jobs in (1, 2):
        project.run("batch", "a.toml", ALLOW, "--seeds", "1..3", "-j", jobs, "-o", f"{jobs}/{{seed}}.csv")
    runs = [[project.read(f"{jobs}/{seed}.csv") for seed in (1, 2, 3)] for jobs in (1, 2)]
    assert runs[0] == runs[1] and len(set(runs[0])) == 3


def test_folder_and_env_reach_a_game_behind_a_launcher_that_closes_its_descriptors(project: Project) -> None:
    launcher = "import os, subprocess, sys\nopen('seen', 'w').write(os.environ['LEVEL'])\nsubprocess.run(sys.argv[1:], check=True)\n"
    project.write("tests/launch", "#!/usr/bin/python3\n" + launcher).chmod(0o755)
    project.write("tests/a.toml", pad_scene().replace("command = [", 'folder = ".."\nenv = { LEVEL = "a b" }\ncommand = ["./launch", '))
    assert "100 frames" in project.run("run", "tests/a.toml", ALLOW).out
    assert project.read("seen") == "a b"


@pytest.mark.parametrize("ending", ["crash", "timeout", signal.SIGINT, signal.SIGKILL])
def test_the_games_home_is_never_left_behind(project: Project, ending: str | signal.Signals) -> None:
    temporary = project.path / "tmp"
    temporary.mkdir()
    last = "kill -SEGV $$" if ending == "crash" else "exec tail -f /dev/null"
    project.write("a.toml", f"[program]\nclock = 'virtual'\ncommand = ['sh', '-c', 'touch ~/save started; {last}']\n")
    command = [str(RESTEP), "test", "a.toml", ALLOW, "--timeout", "1" if ending == "timeout" else "60"]
    with subprocess.Popen(command, cwd=project.path, env=project.environment({"TMPDIR": str(temporary)})) as process:
        wait_until(lambda: (project.path / "started").exists() or process.poll() is not None)
        if isinstance(ending, signal.Signals):
            process.send_signal(ending)
    assert process.returncode != 0
    wait_until(lambda: not os.listdir(temporary))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('[input.a]\nkey = "Spaec"', "did you mean `Space`?"),
        ('[input.a]\nkey = "a"\nmouse = "x"', "`mouse`"),
        ('[input.a]\nkey = "a"\nvalues = [1]', "a key or a button has its own values"),
        ('[input.a]\nkey = "a"\n[input.b]\nkeys = { A = 1 }', "the input `a` has the key a already"),
        ("[input.a]\nkeys = { Left = 1, Right = 1 }", "each key needs a value of its own"),
        ("[input.a]\nkeys = { Left = 0 }", "0 means that none is held"),
        ('[input.a]\nkeys = "Left"', "`keys` is a table"),
        ('[input.a]\nmouse = "z"', "`mouse` is one of x, y, left"),
        ('[input.a]\nmouse = "x"\nrange = [0, 1e6]', "must be from -32768 to 32767"),
        ('clock = "real"\n[input.a]\nkey = "a"', "inputs need the virtual clock"),
        ('clock = "real"\nfps = 30', "`fps` needs the virtual clock"),
        ("fps = 0", "`fps`"),
        ("env = { A = 1 }", "must be text in quotes"),
        ('env = { "A=B" = "" }', "can't be the name of an environment variable"),
        ('folder = "nowhere"', "doesn't exist"),
    ],
)
def test_a_wrong_setting_is_refused_with_its_line(project: Project, text: str, message: str) -> None:
    project.write("a.toml", f'[program]\ncommand = ["true"]\n{text}\n')
    error = project.run("run", "a.toml", ALLOW, code=2).err
    assert message in error and re.match(r"a\.toml:\d+:", error)


USES_THE_HEADER = """#include <restep.h>
int main(void) {
  restep_name(0, "hero");
  restep_probe("score", 1);
  return restep_reload_due() || restep_input("push", 2) < 2;
}
"""


@pytest.mark.parametrize(
    "compiler",
    ["gcc -std=c99", "g++ -std=c++11 -x c++", "gcc -no-pie", pytest.param("x86_64-w64-mingw32-gcc -std=c99", marks=pytest.mark.heavy)],
)
def test_the_header_needs_no_library_and_does_nothing_alone(project: Project, compiler: str) -> None:
    source = project.write("game.c", USES_THE_HEADER)
    program = Path(project.path, "game.exe")
    strict = ["-Wall", "-Wextra", "-pedantic", "-Werror", f"-I{ROOT}/src/tap/include"]
    subprocess.run([*compiler.split(), *strict, source, "-o", program], check=True)
    if "mingw" not in compiler:
        subprocess.run(program, check=True)
