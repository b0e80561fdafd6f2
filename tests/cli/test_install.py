"""What is installed: the program, its man page, the completions and the CMake package."""

import re
import subprocess
from pathlib import Path

import pytest
from conftest import BALL, RESTEP, ROOT, SANITIZED, Project

INSTALLED = [
    "bin/restep",
    "share/man/man1/restep.1.gz",
    "share/bash-completion/completions/restep",
    "share/zsh/site-functions/_restep",
    "share/restep/scene.schema.json",
    "share/cmake/restep/restepConfig.cmake",
    "share/doc/restep/scene-reference.md",
]


def tool(*arguments: object, code: int = 0) -> str:
    done = subprocess.run(list(map(str, arguments)), stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, check=False)
    assert done.returncode == code, done.stdout
    return done.stdout


@pytest.fixture(scope="module")
def prefix(tmp_path_factory: pytest.TempPathFactory) -> Path:
    if SANITIZED:
        pytest.skip("a sanitized build isn't for installing")
    folder = tmp_path_factory.mktemp("installed")
    tool("cmake", "--install", RESTEP.parent, "--prefix", folder / "first")
    return (folder / "first").rename(folder / "moved here")


def test_the_installed_program_stands_alone(project: Project, prefix: Path) -> None:
    assert [name for name in INSTALLED if not (prefix / name).is_file()] == []
    tool(prefix / "bin/restep", "init", project.path)
    assert "1 passed" in tool(prefix / "bin/restep", "test", project.path / "scenes")


def test_each_scene_is_a_ctest_test(project: Project, prefix: Path) -> None:
    for name in ("a", "deep/b c", "_include", "_parts/d"):
        project.write(f"scenes/{name}.toml", BALL)
    project.run("test", "--update")
    project.write(
        "CMakeLists.txt",
        """cmake_minimum_required(VERSION 3.16)
        project(game NONE)
        enable_testing()
        find_package(restep 1 REQUIRED)
        restep_add_tests(scenes)
        restep_add_tests(FOLDER scenes/deep PREFIX loose. LABELS quick OPTIONS --check determinism)
        """,
    )
    build = project.path / "build"
    tool("cmake", "-G", "Ninja", "-S", project.path, "-B", build, f"-DCMAKE_PREFIX_PATH={prefix}")
    project.edit("scenes/deep/b c.toml", "restitution = 0.5", "restitution = 0.6")
    outcomes = re.findall(r"Test +#\d+: (.+?) \.{3,}\W*(\w+)", tool("ctest", "--test-dir", build, code=8))
    assert outcomes == [("scenes/a", "Passed"), ("scenes/deep/b_c", "Failed"), ("loose.b_c", "Passed")]
    assert "Total Tests: 1" in tool("ctest", "--test-dir", build, "-N", "-L", "quick")


def test_a_game_that_links_the_tap_is_recorded(project: Project, prefix: Path) -> None:
    project.write(
        "CMakeLists.txt",
        f"""cmake_minimum_required(VERSION 3.16)
        project(game CXX)
        find_package(restep 1 REQUIRED)
        add_executable(game {ROOT}/docs/example-game/game.cpp)
        target_link_libraries(game PRIVATE box2d restep::tap)
        """,
    )
    tool("cmake", "-G", "Ninja", "-S", project.path, "-B", project.path / "build", f"-DCMAKE_PREFIX_PATH={prefix}")
    tool("cmake", "--build", project.path / "build")
    game, scene = project.path / "build/game", project.path / "a.toml"
    assert tool(game) == ""
    # The linked tap alone, and then with the preloaded one beside it.
    for command in (["env", "-u", "LD_PRELOAD", game], [game]):
        assert "replays bit for bit" in tool(prefix / "bin/restep", "record", "-o", scene, "--", *command)
        assert 'name = "hero"' in scene.read_text()


def test_the_tap_passes_through_a_static_library_and_sees_a_helpers_bodies(project: Project, prefix: Path) -> None:
    project.write("helper.cpp", "#include <box2d/box2d.h>\nvoid add(b2World& world) { b2BodyDef body; world.CreateBody(&body); }")
    project.write("level.cpp", "#include <box2d/box2d.h>\nvoid add(b2World&);\nvoid play() { b2World w({0, 0}); add(w); w.Step(1, 8, 3); }")
    project.write("main.cpp", "void play();\nint main() { play(); }")
    project.write(
        "CMakeLists.txt",
        """cmake_minimum_required(VERSION 3.16)
        project(game CXX)
        find_package(restep 1 REQUIRED)
        add_library(helper SHARED helper.cpp)
        add_library(level STATIC level.cpp)
        target_link_libraries(level PRIVATE helper box2d restep::tap)
        add_executable(game main.cpp)
        target_link_libraries(game PRIVATE level)
        """,
    )
    tool("cmake", "-G", "Ninja", "-S", project.path, "-B", project.path / "build", f"-DCMAKE_PREFIX_PATH={prefix}")
    tool("cmake", "--build", project.path / "build")
    assert "1 frame, 1 body" in project.run("record", "--", "build/game").out
    assert "has 1 body, and the tap saw 0" in project.run("record", "--", "env", "-u", "LD_PRELOAD", "build/game", code=2).err


def test_the_man_page_has_every_command_and_option(project: Project) -> None:
    page = project.run("generate", "man").out.replace("\\-", "-")
    commands = re.findall(r"^  (\w+)  ", project.run("--help").out, re.MULTILINE)
    assert "init" in commands
    sections = {section.split()[0]: section for section in page.split("\n.SS ")[1:]}
    assert list(sections) == commands
    for command in commands:
        options = set(re.findall(r"--[a-z-]+", project.run(command, "--help").out)) - {"--help"}
        assert options <= set(re.findall(r"--[a-z-]+", sections[command]))


@pytest.mark.heavy
def test_the_man_page_is_sound_roff(project: Project) -> None:
    page = project.write("restep.1", project.run("generate", "man").out)
    assert tool("groff", "-man", "-ww", "-z", "-Tutf8", page) == ""


@pytest.mark.parametrize(
    ("line", "offered"),
    [("va", "validate"), ("test --up", "--update"), ("test --check roll", "rollback"), ("run sce", ""), ("gen", "")]
    + [("test --check = roll", "rollback"), ("test --color =", "auto always never"), ("test --check=or", "--check=order")]
    + [("test --check default,ro", "default,rollback"), ("test --check = default,ro", "default,rollback")],
)
def test_bash_completes(project: Project, line: str, offered: str) -> None:
    script = project.write("completion", project.run("generate", "bash").out)
    ask = f'. "$0"; COMP_WORDS=(restep {line}); COMP_CWORD={len(line.split())}; _restep; echo "${{COMPREPLY[@]}}"'
    assert tool("bash", "-c", ask, script).strip() == offered


@pytest.mark.heavy
def test_zsh_completes(project: Project) -> None:
    project.write("_restep", project.run("generate", "zsh").out)
    # Completion needs a terminal. `restep` is a function there, which notes the line as it was completed.
    project.write(
        ".zshrc",
        """fpath=($ZDOTDIR $fpath); autoload compinit; compinit -C -D
        restep() { print -r -- "$@" > $ZDOTDIR/line; exit }""",
    )
    drive = 'zmodload zsh/zpty; export ZDOTDIR=$0; zpty shell zsh -d -i; zpty -w shell "restep $1\t"; zpty -r shell > /dev/null; cat $0/line'
    assert tool("timeout", 60, "zsh", "-fc", drive, project.path, "va\t--col\tnev").strip() == "validate --color never"
