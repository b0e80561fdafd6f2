"""`restep init`."""

import os
import subprocess
from pathlib import Path

from conftest import BALL, RESTEP, Project

FILES = {"scenes/bounce.toml", "golden/bounce.trace", "golden/bounce.txt", ".gitattributes", ".gitignore", ".github/workflows/restep.yml"}


def contents(folder: Path) -> dict[str, bytes]:
    return {str(file.relative_to(folder)): file.read_bytes() for file in folder.rglob("*") if file.is_file()}


def test_a_new_project_passes_without_a_warning(project: Project) -> None:
    assert project.run("init").err == ""
    assert set(contents(project.path)) == FILES
    tested = project.run("test")
    assert "1 passed" in tested.out
    assert tested.err == ""


def test_the_lesson_goes_as_the_scene_says(project: Project) -> None:
    project.run("init")
    project.edit("scenes/bounce.toml", "bounciness = 0.5", "bounciness = 0.6")
    project.run("run", "scenes/bounce.toml", "-o", "bounce.html")
    assert "params.bounciness 0.5 -> 0.6" in project.run("test", code=1).out
    project.run("accept")
    project.run("test")


def test_it_makes_the_folder(project: Project) -> None:
    assert "cd 'my game' && restep test" in project.run("init", "my game").out
    assert set(contents(project.path / "my game")) == FILES
    project.run("test", "my game/scenes")


def test_it_overwrites_nothing(project: Project) -> None:
    for name in FILES - {"scenes/bounce.toml", ".gitignore"}:
        project.write(name, "mine")
    before = contents(project.path)
    assert "*.trace binary" in project.run("init").err
    assert before.items() < contents(project.path).items()


def test_it_records_no_golden_of_the_users_own_scene(project: Project) -> None:
    scene = project.write("scenes/bounce.toml", BALL)
    project.run("init")
    assert scene.read_text() == BALL
    assert not (project.path / "golden").exists()


def test_a_file_is_no_folder(project: Project) -> None:
    project.write("taken", "")
    assert "needs a folder" in project.run("init", "taken", code=2).err


def test_the_workflows_test_step_runs(project: Project) -> None:
    project.run("init")
    lines = (project.path / ".github/workflows/restep.yml").read_text().splitlines()
    (step,) = (line for line in lines if line.strip().startswith("restep test"))
    extra = {"CI": "true", "GITHUB_STEP_SUMMARY": "summary.md", "PATH": f"{RESTEP.parent}:{os.environ['PATH']}"}
    subprocess.run(["sh", "-c", step], cwd=project.path, env=project.environment(extra), check=True)
    assert "1 passed" in (project.path / "summary.md").read_text()
