"""A report names the real cause."""

import pytest
from conftest import BALL, Project
from scenes import fault, without_privileges

FALLING = """
frames = 3000
body = [{ name = "hero", shape = "circle", radius = 0.5, velocity = [0, -100] }]
solver = { substeps = 8 }
expect = [{ always = "hero.y > -10" }]
"""


def test_a_library_that_does_not_fit_is_named(project: Project) -> None:
    project.write("a.toml", BALL)
    scene = project.run("test", "a.toml", "--json", "-", env=fault("renumbered"), code=3).json()["scenes"][0]
    assert "Box2D library that was loaded" in scene["diagnostics"][0]["message"]


def test_an_expectation_that_failed_before_the_run_broke_comes_first(project: Project) -> None:
    project.write("a.toml", FALLING)
    tested = project.run("test", "a.toml", code=3).out
    batched = project.run("batch", "a.toml", "--seeds", 1, "-o", "{seed}.trace", code=3).err
    for said in (tested, batched):
        assert said.index("is false at frame 6") < said.index("10 km")


def test_a_read_only_golden_folder_does_not_hide_the_difference(project: Project) -> None:
    project.write("scenes/a.toml", BALL)
    project.run("test", "--update")
    project.edit("scenes/a.toml", "[0, 2]", "[0, 3]")
    (project.path / "golden").chmod(0o555)
    for options, code in (([], 1), (["--update"], 3)):
        said = project.run("test", *options, code=code, preexec_fn=without_privileges).out
        assert "first difference at frame 0" in said and "can't write" in said
    (project.path / "golden").chmod(0o755)


@pytest.mark.parametrize("check", ["continuation", "rollback"])
def test_a_restored_run_that_stops_gives_its_error(project: Project, check: str) -> None:
    project.write("a.toml", BALL.replace("60", "120"))
    said = project.run("test", "a.toml", "--check", check, env=fault("unrestorable"), code=1).out
    assert "the engine gave up" in said and "another hash" not in said


def test_a_failing_batch_exits_the_same_way_again(project: Project) -> None:
    project.write("a.toml", BALL + '[[action]]\nat = 5\ndo = "set"\ntarget = "ball"\nvalues = { radius = "-t" }')
    for _ in range(2):
        project.run("batch", "a.toml", "--seeds", "1..2", "-o", "{seed}.csv", code=2)


def test_annotations_are_relative_to_the_repository(project: Project) -> None:
    project.write(".git/HEAD", "")
    project.write("game/scenes/a.toml", FALLING)
    assert "::error file=game/scenes/a.toml,line=5" in project.shell("cd game; restep test", {"GITHUB_ACTIONS": "true"}).stdout
