"""`diff --against`: each golden against the one in a Git revision."""

import shutil

import pytest
from conftest import BALL, Project

pytestmark = pytest.mark.heavy

GIT = {"GIT_AUTHOR_NAME": "a", "GIT_AUTHOR_EMAIL": "a@example.com", "GIT_COMMITTER_NAME": "a", "GIT_COMMITTER_EMAIL": "a@example.com"}


def shell(project: Project, script: str, code: int = 0) -> str:
    done = project.shell(script, GIT | {"GIT_CONFIG_GLOBAL": "/dev/null"})
    assert done.returncode == code, done.stdout + done.stderr
    return done.stdout + done.stderr


def commit_scenes(project: Project, folder: str = ".", setup: str = "") -> None:
    for number, name in enumerate("abcde"):
        project.write(f"{folder}/scenes/{name}.toml", BALL.replace("[0, 2]", f"[0, {2 + number}]"))
    shell(project, f"git init -q -b main; {setup} (cd '{folder}' && restep test --update); git add -A; git commit -qm first")


@pytest.mark.parametrize("lfs", ["", "git lfs install --local; git lfs track '*.trace';"], ids=["plain", "lfs"])
def test_it_gives_each_cause_and_lists_what_came_went_and_moved(project: Project, lfs: str) -> None:
    assert not lfs or shutil.which("git-lfs")
    commit_scenes(project, "my game", lfs)
    assert "0 changed, 5 the same" in shell(project, "restep diff --against main")
    project.edit("my game/scenes/a.toml", "restitution = 0.5", "restitution = 0.6")
    project.write("my game/scenes/new.toml", BALL.replace("60", "9"))
    shell(project, "cd 'my game'; mkdir scenes/x; mv scenes/b.toml scenes/x/moved.toml; mv scenes/c.toml scenes/x; rm scenes/d.toml")
    project.edit("my game/scenes/x/c.toml", "radius = 0.5", "radius = 0.6")
    shell(project, "cd 'my game'; restep test --update --prune")
    for place, prefix in ((".", "my game/"), ("my game", ""), ("my game/scenes", "../")):
        said = shell(project, f"cd '{place}'; restep diff --against main", 1)
        assert "2 changed, 1 added, 1 removed, 1 renamed, 1 the same" in said
        assert f"CHANGED {prefix}golden/x/c.trace, was {prefix}golden/c.trace" in said
        assert "body.ball.restitution 0.5 -> 0.6" in said and "first difference at frame" in said and "spread" in said
    shell(project, "git checkout -qb change; git add -A; git commit -qm second")
    report = project.run("diff", "--against", "main", "--json", "-", "--markdown", "r.md", "--html", "r.html", code=1).json()
    assert [row["status"] for row in report["goldens"]] == ["changed", "changed", "added", "removed", "renamed"]
    assert "restitution 0.5 -> 0.6" in project.read("r.md") and 'href="r_pages/' in project.read("r.html")
    assert "1 changed, 0 the same" in project.run("diff", "--against", "main", "my game/scenes/a.toml", code=1).out
    project.run("diff", "--against", "main", "my game/scenes/e.toml")


def test_a_wider_tolerance_hides_nothing(project: Project) -> None:
    commit_scenes(project)
    project.write("scenes/a.toml", "golden.tolerance.position = 99\n" + BALL.replace("[0, 2]", "[0.5, 2]"))
    assert "ball.x is 0.5" in shell(project, "rm golden/a.trace; restep test --update; restep diff --against main", 1)


def test_what_cannot_be_compared_is_an_error(project: Project) -> None:
    assert "needs Git" in shell(project, f"GIT_CEILING_DIRECTORIES={project.path.parent} restep diff --against main", 2)
    commit_scenes(project)
    assert "has no revision `mian`" in shell(project, "restep diff --against mian", 2)
    assert "has no revision" in shell(project, "restep diff --against=--output=x", 2)
    assert "there is no golden here" in shell(project, "restep diff --against main scenes/typo.toml", 2)
    shallow = 'git commit -q --allow-empty -m second; git clone -q --depth 1 "file://$PWD" copy; cd copy; restep diff --against HEAD~1'
    assert "shallow clone" in shell(project, shallow, 2)
    project.write("golden/a.trace", "damaged")
    assert "ERROR golden/a.trace" in shell(project, "restep diff --against main golden", 2)
