"""A level's mistakes are reported at their place."""

import base64
import re
import zlib

import pytest
from conftest import Project
from level_files import in_place, objects, polygon, properties, rube, rube_box, tile_layer, tmx

BOMB = base64.b64encode(zlib.compress(bytes(20_000_000))).decode()
FLOOR = '<object id="1" width="64" height="8"/>'
PAIR = [rube_box(0, 0), rube_box(2, 0)]


def with_data(text: str, attributes: str = 'encoding="base64" compression="zlib"') -> str:
    return tmx(tile_layer([[1, 1]], data=f"<data {attributes}>{text}</data>"))


# The level; text on the line to blame; and words of the message.
REFUSED = {
    "missing tileset": (tmx(objects(FLOOR), '<tileset firstgid="1" source="gone.tsx"/>'), "gone.tsx", "gone.tsx"),
    "missing template": (tmx(objects('<object template="gone.tx"/>')), "gone.tx", "gone.tx"),
    "truncated XML": (tmx(objects(FLOOR)).split("height=\"8\"/>")[0], "<object id", "cut short"),
    "gid out of range": (tmx(tile_layer([[1, 99]])), "<data", "99 is out of range.*column 1, row 0"),
    "too much data": (with_data(BOMB), "<data", "more than its size of 2 x 1"),
    "damaged data": (with_data(BOMB[:4]), "<data", "damaged"),
    "layer wider than its map": (tmx(tile_layer([[1] * 101])), "<layer", "beyond the map's width"),
    "nothing solid": (tmx(tile_layer([[1]], name="sky") + objects(FLOOR, name="props")), "<map", "`sky`, `props`"),
    "deep groups": (tmx("<group>" * 5000 + "</group>" * 5000), "<group>", "nested"),
    "body out of range": (rube(PAIR, [{"type": "weld", "bodyA": 0, "bodyB": 2}]), "bodyB", "out of range"),
    "unknown joint": (rube(PAIR, [{"type": "glue"}]), "glue", "type of joint"),
    "infinite hex": (rube([rube_box(0, 0, angle="7F800000")]), "angle", "finite"),
    "uneven vertices": (rube([{"fixture": [{"chain": {"vertices": {"x": [0, 1], "y": [0]}}}]}]), "vertices", "2 of `x`"),
    "too little inertia": (rube([rube_box(0, 0) | {"massData-center": {"x": 5}}]), "massData-I", "origin"),
}

CHANGED = {
    "gid out of range in the scenery": (tmx(tile_layer([[99]], name="sky") + objects(FLOOR)), "<data", "out of range"),
    "material on scenery": (
        tmx(objects(FLOOR) + objects(f"<object>{properties(density=2)}</object>", name="props")),
        "density",
        "left out",
    ),
    "R.U.B.E. sliver": (
        rube([{"fixture": [{"polygon": polygon((0, 0), (4, 0), (2, 0.001))}]}]).replace("\n", ""),
        "polygon",
        "sliver",
    ),
}


def assert_reported(project: Project, case: tuple[str, str, str], kind: str, code: int) -> None:
    text, blamed, words = case
    project.write("level.txt", text)
    line = text[: text.index(blamed)].count("\n") + 1
    for command in (["import", "level.txt", "-o", "out.toml"], ["validate", in_place(project, "level.txt")]):
        messages = project.run(*command, code=code).err
        assert re.search(rf"^level\.txt:{line}:\d+: {kind}: .*{words}", messages, re.MULTILINE), messages
    assert (project.path / "out.toml").exists() == (code == 0)


@pytest.mark.parametrize("case", REFUSED)
def test_a_mistake_is_refused_at_its_line(project: Project, case: str) -> None:
    assert_reported(project, REFUSED[case], "error", 2)


@pytest.mark.parametrize("case", CHANGED)
def test_a_change_gets_a_warning_at_its_line(project: Project, case: str) -> None:
    assert_reported(project, CHANGED[case], "warning", 0)


def test_a_template_cycle(project: Project) -> None:
    project.write("a.tx", '<template>\n<object template="b.tx"/></template>')
    project.write("b.tx", '<template>\n<object template="./a.tx"/></template>')
    project.write("map.tmx", tmx(objects('<object template="a.tx"/>')))
    assert re.match(r"b\.tx:2:\d+: error: .*cycle", project.run("import", "map.tmx", "-o", "out.toml", code=2).err)


def test_an_unknown_layer_gets_the_nearest_name(project: Project) -> None:
    project.write("map.tmx", tmx(objects(FLOOR, name="walls")))
    assert "did you mean `walls`" in project.run("import", "map.tmx", "-o", "out.toml", "--layer", "wals", code=2).err


def test_no_file_of_the_level_is_overwritten(project: Project) -> None:
    project.write("floor.tx", f"<template>{FLOOR}</template>")
    project.write("map.tmx", tmx(objects('<object template="floor.tx"/>')))
    for name in ("map.tmx", "floor.tx"):
        assert "overwrite an input" in project.run("import", "map.tmx", "-o", name, code=2).err
