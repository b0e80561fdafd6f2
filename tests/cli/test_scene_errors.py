"""Bad input gets a clear error, and a file as people save it reads like a clean one."""

import resource
import subprocess
from collections.abc import Callable

import pytest
from conftest import BALL, SANITIZED, Project

CIRCLE = '[[body]]\nshape = "circle"\nradius = 0.5\n'


def cap_resources() -> None:
    if not SANITIZED:
        resource.setrlimit(resource.RLIMIT_AS, (2 << 30, 2 << 30))
        resource.setrlimit(resource.RLIMIT_CPU, (5, 5))


LIMITS: dict[str, tuple[Callable[[], str | bytes], str]] = {
    "dotted keys": (lambda: "a" + ".a" * 100_000 + " = 1", "nested more than 64"),
    "table header": (lambda: "[a" + ".a" * 100_000 + "]", "nested more than 64"),
    "lists": (lambda: "a = " + "[" * 100_000, "nested more than 64"),
    "brackets": (lambda: CIRCLE + f'angle = "{"(" * 50_000}"', "4096 characters"),
    "fewer brackets": (lambda: CIRCLE + f'angle = "{"(" * 4000}"', "nested more than"),
    "binary": (lambda: bytes(range(256)) * 64, "binary"),
    "large file": (lambda: "#" * (65 << 20), "64 MiB"),
    "heap": (lambda: CIRCLE + "repeat = 2000", "heaped on one spot"),
    "nested repeat": (lambda: CIRCLE + "repeat = [1000, 1000, 1000]", "1000000"),
    "empty repeat": (lambda: CIRCLE + "repeat = [1000000, 1000000, 0]", "1000000"),
    "points": (lambda: '[[body]]\nshape = "polygon"\npoints = [' + "[0, 0]," * 100_001 + "]", "100000"),
    "frames": (lambda: "frames = 100000001\n" + CIRCLE, "100000000"),
    "substeps": (lambda: "[solver]\nsubsteps = 257\n" + CIRCLE, "256"),
    "iterations": (lambda: "[solver]\nvelocity_iterations = 1001\n" + CIRCLE, "1000"),
    "coordinate": (lambda: CIRCLE + "position = [10001, 0]", "10 km"),
    "extent": (lambda: "[world]\nunits_per_meter = 20000\n" + CIRCLE, "0.1 mm"),
    "templates": (lambda: "".join(f'[template.t{i}]\ntemplate = "t{i + 1}"\n' for i in range(20)) + CIRCLE + 'template = "t0"', "16 deep"),
    "float": (lambda: CIRCLE + "velocity = [1e39, 0]", "finite"),
}


@pytest.mark.parametrize("name", LIMITS)
def test_each_limit_is_refused_by_name(project: Project, name: str) -> None:
    content, said = LIMITS[name]
    project.write("s.toml", content())
    assert said in project.run("run", "s.toml", code=2, preexec_fn=cap_resources).err


def test_folders_and_deep_includes_are_refused(project: Project) -> None:
    for i in range(20):
        project.write(f"d/{i}.toml", f'include = "{i + 1}.toml"')
    assert "16 deep" in project.run("run", "d/0.toml", code=2).err
    assert "folder" in project.run("run", "d", code=2).err


def test_mistakes_are_reported_together_with_their_lines(project: Project) -> None:
    project.write("s.toml", BALL + 'frictoin = 1\nmass = -1\n[[expect]]\nthat = "ball.y > grond.y"\n')
    assert project.run("validate", "s.toml", code=2).err == (
        "s.toml:17:1: error: `frictoin` isn't a key of a body; did you mean `friction`?\n"
        "   17 | frictoin = 1\n"
        "      | ^\n"
        "s.toml:18:8: error: `mass` must be 0 or more, not -1\n"
        "   18 | mass = -1\n"
        "      |        ^\n"
        "s.toml:20:18: error: nothing in the scene is named `grond`; did you mean `ground`?\n"
        '   20 | that = "ball.y > grond.y"\n'
        "      |                  ^\n"
    )
    project.write("many.toml", (CIRCLE + "mass = -1\n") * 80)
    assert project.run("validate", "many.toml", code=2).err.count("error:") == 50


SAVED: dict[str, Callable[[str], bytes]] = {
    "byte-order mark": lambda text: text.encode("utf-8-sig"),
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "CR": lambda text: text.replace("\n", "\r").encode(),
    "UTF-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "UTF-16 big-endian": lambda text: ("\ufeff" + text).encode("utf-16-be"),
    "capitals": lambda text: text.replace('"static"', '"Static"').replace('"box"', '" BOX "').encode(),
    "floats": lambda text: text.replace("60", "60.0").replace("[0, 2]", '[0.0, "2"]').encode(),
}


@pytest.mark.heavy
def test_a_scene_as_people_save_it_reads_like_a_clean_one(project: Project) -> None:
    subprocess.run(["localedef", "-i", "de_DE", "-f", "UTF-8", project.path / "de_DE.UTF-8"], check=True)
    german = {"LOCPATH": str(project.path), "LC_ALL": "de_DE.UTF-8"}
    assert subprocess.run(["locale", "decimal_point"], env=project.environment(german), capture_output=True, check=True).stdout == b",\n"
    text = BALL.replace("ball", "bäll é")
    project.write("clean.toml", text)
    clean = project.run("run", "clean.toml", "-o", "-").out
    for name, save in SAVED.items():
        project.write(f"größe é/{name}.toml", save(text))
        assert project.run("run", f"größe é/{name}.toml", "-o", "-", env=german).out == clean
