"""`diff` reads another program's table as it comes, and names what is ambiguous."""

import re

import pytest
from conftest import Project

SCENE = """
frames = 1
solver.rate = 10
body = [{ name = "=a b", type = "kinematic", position = [1234.5, -0.001], velocity = [2.5, 0], shape = "circle", radius = 1 }]
"""
PLAIN = "frame,body,x,y\n0,=a b,1234.5,-0.001\n1,=a b,1234.75,-0.001\n"
EUROPEAN = PLAIN.replace(",", ";").replace(".", ",")

READABLE = {
    "plain": PLAIN,
    "guarded name": PLAIN.replace("=", "'="),
    "order, case and extras": "Y,Note,Body,X (m),FRAME\n-1e-3,,=a b,1234.75,1\n-1E-03,hi,=a b,+1234.5,0.0\n",
    "other names": PLAIN.replace("frame,body,x,y", "step,name,pos_x,Position.Y"),
    "times": "time,body,x,awake\n0,=a b,1234.5,TRUE\n0.100,=a b,1234.75,yes\n",
    "decimal commas": EUROPEAN,
    "grouped digits": EUROPEAN.replace("1234", "1.234").replace("-", "\u2212"),
    "tabs": PLAIN.replace(",", "\t"),
    "spaces": PLAIN.replace(",", "   ").replace("=a b", '"=a b"'),
    "windows": "\ufeff" + PLAIN.replace("\n", "\r\n"),
    "title and blanks": 'Frame, by "frame\n\n' + PLAIN.replace("\n", "\n,,,\n\n") + "# the end\n",
    "units row": PLAIN.replace("y\n", "y\n,,m,m\n"),
    "two files joined": PLAIN + PLAIN,
}

# The table, the line to blame, and words of the message.
REFUSED = {
    "no header": ("0,a,1,2\n", 1, "no header"),
    "no rows": ("frame,body,x\n", 1, "no rows"),
    "no body": ("title\nframe,x,y\n0,1,2\n", 2, "`body` column"),
    "no clock": ("body,x\na,1\n", 1, "`frame` or a `time`"),
    "column twice": ("frame,body,x,X\n0,a,1,2\n", 1, "both `X`"),
    "degrees": ("frame,body,angle (deg)\n0,a,90\n", 1, "radians"),
    "degrees below": ("frame,body,angle\n,,°\n0,a,90\n", 2, "radians"),
    "bare decimal commas": (PLAIN.replace(".", ","), 2, "needs quotes"),
    "mixed marks": (EUROPEAN.replace("1234,75", "1234.75"), 3, "different decimal marks"),
    "thousands or not": ("frame\tbody\tx\n0\ta\t1,234\n", 2, "decimals or thousands"),
    "not a number": (PLAIN.replace("1234.75", "12 m"), 3, "needs a number"),
    "cut short": (PLAIN + "2,=a b,12", 4, "ends before its `y`"),
    "open quote": (PLAIN + '2,"a,1,2\n', 4, "never closed"),
    "two values": (PLAIN + "1,=a b,0,0\n", 4, "line 3 has other values"),
    "half a frame": (PLAIN + "1.5,=a b,0,0\n", 4, "whole numbers"),
    "another rate": ("time,body,x\n0.05,a,1\n", 2, "between two frames at 10 Hz"),
}


@pytest.fixture(autouse=True)
def scene(project: Project) -> None:
    project.write("scene.toml", SCENE)


@pytest.mark.parametrize("table", READABLE.values(), ids=READABLE.keys())
def test_it_reads(project: Project, table: str) -> None:
    project.write("game.csv", table)
    result = project.run("diff", "scene.toml", "game.csv", "--json", "-").json()
    assert (result["equal"], result["frames"], result["compared"][0]) == (True, 2, "x")


@pytest.mark.parametrize(("table", "line", "words"), REFUSED.values(), ids=REFUSED.keys())
def test_it_refuses(project: Project, table: str, line: int, words: str) -> None:
    project.write("game.csv", table)
    message = project.run("diff", "scene.toml", "game.csv", code=2).err
    assert re.match(rf"game\.csv:{line}:\d+: error: .*{re.escape(words)}", message)


@pytest.mark.parametrize("value", ["1234.8", "nan", ""])
def test_a_wrong_or_missing_value_is_a_difference(project: Project, value: str) -> None:
    project.write("game.csv", PLAIN.replace("1234.75", value))
    difference = project.run("diff", "scene.toml", "game.csv", "--json", "-", code=1).json()["difference"]
    assert (difference["frame"], difference["body"], difference["field"]) == (1, "=a b", "x")


def test_a_missing_frame_needs_partial(project: Project) -> None:
    project.write("game.csv", "frame,body,x\n1,=a b,1234.75\n")
    assert "DIFFERENT" in project.run("diff", "scene.toml", "game.csv", code=1).out
    assert "EQUAL" in project.run("diff", "scene.toml", "game.csv", "--partial").out
