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


def with_properties(**values: str) -> str:
    return tmx(objects(f'<object width="8" height="8">\n{properties(**values)}</object>'))


# The level; text on the line to blame; and words of the message.
REFUSED = {
    "missing tileset": (tmx(objects(FLOOR), '<tileset firstgid="1" source="gone.tsx"/>'), "gone.tsx", "gone.tsx"),
    "missing template": (tmx(objects('<object template="gone.tx"/>')), "gone.tx", "gone.tx"),
    "truncated XML": (tmx(objects(FLOOR)).split("height=\"8\"/>")[0], "<object id", "cut short"),
    "truncated JSON": ('{"body": [\n{"type": 2,', '"type"', "valid JSON"),
    "isometric": (tmx(objects(FLOOR), attributes='orientation="isometric"'), "<map", "this map is isometric"),
    "gid out of range": (tmx(tile_layer([[1, 99]])), "<data", "99 is out of range.*column 1, row 0"),
    "object's gid out of range": (tmx(objects('<object gid="99"/>')), 'gid="99"', "99 is out of range"),
    "too much data": (with_data(BOMB), "<data", "more than its size of 2 x 1"),
    "too little data": (with_data("1", 'encoding="csv"'), "<data", "holds 1 tile"),
    "no data": (with_data("", 'encoding="csv"'), "<layer", "`data` is missing"),
    "damaged data": (with_data(BOMB[:4]), "<data", "damaged"),
    "word among the gids": (with_data("1,\nwall", 'encoding="csv"'), "wall", 'a number, not "wall"'),
    "layer wider than its map": (tmx(tile_layer([[1] * 101])), "<layer", "beyond the map's width"),
    "nothing solid": (tmx(tile_layer([[1]], name="sky") + objects(FLOOR, name="props")), "<map", "`sky`, `props`"),
    "decimal comma": (with_properties(friction="0,5"), "friction", '`friction` must be a number, not "0,5"'),
    "negative friction": (with_properties(friction="-1"), "friction", "friction"),
    "unknown body type": (with_properties(bodyType="floaty"), "bodyType", "static, kinematic or dynamic"),
    "deep groups": (tmx("<group>" * 5000 + "</group>" * 5000), "<group>", "nested"),
    "a tileset": ('<tileset name="tiles"/>', "<tileset", "a map is needed"),
    "other JSON": ('{"name": "package"}', "name", "neither"),
    "body out of range": (rube(PAIR, [{"type": "weld", "bodyA": 0, "bodyB": 2}]), "bodyB", "out of range"),
    "unknown joint": (rube(PAIR, [{"type": "glue"}]), "glue", "type of joint"),
    "infinite hex": (rube([rube_box(0, 0, angle="7F800000")]), "angle", "finite"),
    "uneven vertices": (rube([{"fixture": [{"chain": {"vertices": {"x": [0, 1], "y": [0]}}}]}]), "vertices", "2 of `x`"),
    "too little inertia": (rube([rube_box(0, 0) | {"massData-center": {"x": 5}}]), "massData-I", "origin"),
}

CHANGED = {
    "sliver": (tmx(objects('<object><polygon points="0,0 64,0 32,0.01"/></object>')), "<polygon", "sliver"),
    "flat rectangle": (tmx(objects('<object width="64"/>')), "<object w", "sliver"),
    "speck": (tmx(objects(FLOOR, '<object width="0.01" height="0.01"/>')), "0.01", "left out"),
    "bow tie": (tmx(objects('<object><polygon points="0,0 16,16 16,0 0,16"/></object>')), "<polygon", "cross each other"),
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
