"""Games on Box2D 3. Most tests here read streams that tests/programs/version_3.c once sent, and so need no Box2D 3.

`./dev test-box2d3 PREFIX` also builds that game. With RESTEP_STREAMS=FOLDER it writes the streams again.
"""

import math
import os
import socket
import struct
import subprocess
from pathlib import Path

import pytest
from conftest import RESTEP, ROOT, Project
from test_install import prefix, tool  # noqa: F401
from test_record import ALLOW, bits

BOX2D3 = os.environ.get("RESTEP_BOX2D3")
needs_box2d3 = pytest.mark.skipif(BOX2D3 is None, reason="only in `./dev test-box2d3 PREFIX`")
GAME = ROOT / "tests/programs/version_3.c"
SCENE = (ROOT / "tests/programs/version_3.toml").read_text()
STREAMS = ROOT / "tests/data/streams"
VARIANTS = {"": "5 1", "_weaker": "4.9 1", "_no_events": "5 0"}


def use_stream(project: Project, name: str) -> None:
    project.write("game", f"#!/bin/sh\nexec /usr/bin/python3 {ROOT}/tests/programs/send_stream.py {STREAMS}/box2d_{name}.tap\n").chmod(0o755)


@pytest.mark.parametrize("version", ["3.0", "3.1"])
def test_a_game_shows_its_physics(project: Project, version: str) -> None:
    use_stream(project, version)
    project.write("a.toml", SCENE)
    assert "9 passed, 0 failed" in project.run("run", "a.toml", ALLOW, "-o", "a.html").out
    assert "scenes run on Box2D 2.4" in project.run("record", "-o", "b.toml", "--", "./game", code=2).err


def test_a_difference_is_blamed_on_the_call_or_on_the_engine(project: Project) -> None:
    project.write("a.toml", 'program.command = ["./game"]')
    use_stream(project, "3.1")
    project.run("test", "a.toml", ALLOW, "--update")
    use_stream(project, "3.1_weaker")
    report = project.run("test", "a.toml", ALLOW, "--check", "golden", code=1).out
    assert "at frame 21 (0.350 s): hero.vy" in report
    assert "hero: b2Body_ApplyLinearImpulseToCenter with impulse = [0, 4.9]; golden has impulse = [0, 5]" in report
    use_stream(project, "3.0")
    assert "this is Box2D 3.0.0, and golden has Box2D 3.1.1" in project.run("test", "a.toml", ALLOW, "--check", "golden", code=1).out


@pytest.mark.parametrize("sides", ['a = "coin"\nb = "player"', 'a = "coin"', 'b = "player"', ""])
def test_a_shape_with_no_sensor_events_passes_no_expectation(project: Project, sides: str) -> None:
    use_stream(project, "3.1_no_events")
    project.write("a.toml", SCENE.split("[[expect]]")[0] + f'[[expect]]\nevent = "sensor_begin"\n{sides}\ncount = 0')
    assert "had `enableSensorEvents` off" in project.run("run", "a.toml", ALLOW, code=1).err


def build_game(project: Project, *compiler: str) -> Path:
    tap = [ROOT / "src/tap/tap.c", "-x", "none", f"-Wl,@{RESTEP.parent}/generated/link_flags"]
    libraries = [f"-L{BOX2D3}/lib", f"-Wl,-rpath,{BOX2D3}/lib", "-lbox2d", "-lm"]
    tool(*compiler, "-Wall", "-Wextra", "-Werror", f"-I{BOX2D3}/include", GAME, *tap, *libraries, "-o", project.path / "game")
    return project.path / "game"


def write_stream(game: Path, arguments: str, path: Path) -> None:
    ours, theirs = socket.socketpair()
    ours.send(b"!")
    settings = f"{theirs.fileno()} {os.fstat(theirs.fileno()).st_ino} -1 1000 0"
    environment = {"LD_PRELOAD": str(RESTEP.parent / "lib/restep/librestep_tap.so"), "RESTEP_TAP": settings}
    with ours, subprocess.Popen([game, *arguments.split()], env=environment, pass_fds=[theirs.fileno()]):
        theirs.close()
        path.write_bytes(ours.makefile("rb").read())


@needs_box2d3
@pytest.mark.parametrize("compiler", ["gcc -std=c99", "g++ -std=c++14 -x c++"])
def test_the_trace_equals_the_games_own_log(project: Project, compiler: str) -> None:
    game = build_game(project, *compiler.split())
    subprocess.run(game, env={"GAME_LOG": project.path / "alone.csv"}, check=True)
    project.run("record", "-o", "a.csv", "--", game, env={"GAME_LOG": "log.csv"})
    assert project.read("log.csv") == project.read("alone.csv")
    traced = {(frame, "1" if body == "hero" else body[5:]): values for (frame, body), values in bits(project.path / "a.csv").items()}
    logged = bits(project.path / "log.csv")
    assert traced.keys() == logged.keys()
    turned = 0
    for key, values in logged.items():
        angle, unwrapped = (struct.unpack("6f", each)[2] for each in (values, traced[key]))
        assert values[:8] + values[12:] == traced[key][:8] + traced[key][12:]
        assert angle == unwrapped or (abs(unwrapped) > 3.14 and abs(math.remainder(unwrapped - angle, math.tau)) < 2e-6)
        turned += angle != unwrapped
    assert turned > 0
    project.write("a.toml", SCENE)
    project.run("test", "a.toml", ALLOW, "--update")
    for name, arguments in VARIANTS.items() if "RESTEP_STREAMS" in os.environ else []:
        write_stream(game, arguments, Path(os.environ["RESTEP_STREAMS"], f"box2d{name}.tap"))


@needs_box2d3
@pytest.mark.parametrize("languages", ["C", "C CXX"])
def test_two_lines_of_cmake_link_the_tap(project: Project, prefix: Path, languages: str) -> None:  # noqa: F811
    project.write(
        "CMakeLists.txt",
        f"""cmake_minimum_required(VERSION 3.16)
        project(game {languages})
        find_package(restep 1.1 REQUIRED)
        find_library(box2d box2d PATHS {BOX2D3}/lib NO_DEFAULT_PATH)
        add_executable(game {GAME})
        target_include_directories(game PRIVATE {BOX2D3}/include)
        target_link_libraries(game PRIVATE ${{box2d}} m restep::tap)
        """,
    )
    tool("cmake", "-G", "Ninja", "-S", project.path, "-B", project.path / "build", f"-DCMAKE_PREFIX_PATH={prefix}")
    tool("cmake", "--build", project.path / "build")
    assert "90 frames" in tool(prefix / "bin/restep", "record", "--", project.path / "build/game")
