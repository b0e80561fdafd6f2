"""`diff` compares a scene with another program's table."""

import pytest
from conftest import Project

SCENE = """
frames = 1
solver.rate = 10
body = [{ name = "=a b", type = "kinematic", position = [1234.5, -0.001], velocity = [2.5, 0], shape = "circle", radius = 1 }]
"""
PLAIN = "frame,body,x,y\n0,=a b,1234.5,-0.001\n1,=a b,1234.75,-0.001\n"


@pytest.fixture(autouse=True)
def scene(project: Project) -> None:
    project.write("scene.toml", SCENE)


def test_a_table_equals_its_scene(project: Project) -> None:
    project.write("game.csv", PLAIN)
    result = project.run("diff", "scene.toml", "game.csv", "--json", "-").json()
    assert (result["equal"], result["frames"], result["compared"][0]) == (True, 2, "x")


@pytest.mark.parametrize("value", ["1234.8", "nan", ""])
def test_a_wrong_or_missing_value_is_a_difference(project: Project, value: str) -> None:
    project.write("game.csv", PLAIN.replace("1234.75", value))
    difference = project.run("diff", "scene.toml", "game.csv", "--json", "-", code=1).json()["difference"]
    assert (difference["frame"], difference["body"], difference["field"]) == (1, "=a b", "x")


def test_a_missing_frame_needs_partial(project: Project) -> None:
    project.write("game.csv", "frame,body,x\n1,=a b,1234.75\n")
    assert "DIFFERENT" in project.run("diff", "scene.toml", "game.csv", code=1).out
    assert "EQUAL" in project.run("diff", "scene.toml", "game.csv", "--partial").out
