"""Tiled maps: their encodings, shapes, and what counts as solid."""

import base64
import gzip
import json
import struct
import zlib

import pytest
from conftest import Project
from level_files import Table, bodies, colliders, digest, imported, in_place, motion_at, objects, properties, tile_layer, tileset, tmx

FLIP_H, FLIP_V, FLIP_D = 1 << 31, 1 << 30, 1 << 29
# Tile 2 is a right triangle, 16 wide and 8 high, in the bottom left corner.
WEDGE = '<tile id="1"><objectgroup><object x="0" y="8"><polygon points="0,0 16,8 0,8"/></object></objectgroup></tile>'
ROWS = [[0, 2 | FLIP_H, 0, 0], [1, 1, 3, 1]]
GIDS = [gid for row in ROWS for gid in row]
RAW = struct.pack("<8I", *GIDS)
BOX = '<object id="1" x="0" y="0" width="8" height="8"/>'


def scene_of(project: Project, text: str, *options: str) -> Table:
    project.write("map.tmx", text)
    return imported(project, "map.tmx", *options)


def corners(collider: Table) -> set[tuple[float, float]]:
    return {(x, y) for x, y in collider["points"]}


def packed(compression: str, data: bytes) -> str:
    return f'<data encoding="base64" compression="{compression}">\n {base64.b64encode(data).decode()}\n</data>'


def zstd_frame(data: bytes) -> bytes:
    """One block that is stored as it is."""
    return b"\x28\xb5\x2f\xfd\x20" + bytes([len(data)]) + (len(data) << 3 | 1).to_bytes(3, "little") + data


def json_map(layer: Table) -> str:
    wedge = {"x": 0, "y": 8, "polygon": [{"x": 0, "y": 0}, {"x": 16, "y": 8}, {"x": 0, "y": 8}]}
    tiles = {"firstgid": 1, "tilewidth": 16, "tileheight": 16, "tiles": [{"id": 1, "objectgroup": {"objects": [wedge]}}]}
    layers = [{"type": "tilelayer", "name": "solid", "width": 4, "height": 2} | layer]
    return json.dumps({"tilewidth": 16, "tileheight": 16, "tilesets": [tiles], "layers": layers})


XML_DATA = {
    "base64": packed("", RAW),
    "zlib": packed("zlib", zlib.compress(RAW)),
    "gzip": packed("gzip", gzip.compress(RAW)),
    "zstd": packed("zstd", zstd_frame(RAW)),
    "elements": "<data>" + "".join(f'<tile gid="{gid}"/>' if gid else "<tile/>" for gid in GIDS) + "</data>",
    "chunks": '<data encoding="csv"><chunk x="2" y="0" width="2" height="2">0,0,3,1</chunk>'
    f'<chunk x="-1" y="0" width="3" height="2">0,0,{2 | FLIP_H},0,1,1</chunk></data>',
}
ENCODINGS = {name: tmx(tile_layer(ROWS, data=data), tileset(WEDGE)) for name, data in XML_DATA.items()} | {
    "csv": tmx(tile_layer(ROWS), tileset(WEDGE)),
    "as Windows saves it": "\ufeff" + tmx(tile_layer(ROWS), tileset(WEDGE)).replace("\n", "\r\n"),
    "json": json_map({"data": GIDS}),
    "json zlib": json_map({"encoding": "base64", "compression": "zlib", "data": base64.b64encode(zlib.compress(RAW)).decode()}),
    "json chunks": json_map({"chunks": [{"x": 0, "y": y, "width": 4, "height": 1, "data": ROWS[y]} for y in (1, 0)]}),
}


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_each_encoding_gives_the_same_outline(project: Project, encoding: str) -> None:
    points = [[0, 16], [16, 16], [32, 8], [32, 16], [64, 16], [64, 32], [0, 32]]
    assert scene_of(project, ENCODINGS[encoding]) == {
        "world": {"units_per_meter": 16, "y_axis": "down"},
        "body": [{"name": "solid", "type": "static", "shape": "polyline", "points": points, "loop": True, "solid_inside": True}],
    }


FLOORS = {
    "plain tiles": "",
    "two materials": f'<tile id="1">{properties(friction=0.1)}</tile>',
    "shapes drawn by hand": '<tile id="1"><objectgroup><object x="0.1" y="-0.12" width="15.8" height="16"/></objectgroup></tile>',
}


@pytest.mark.parametrize("floor", FLOORS)
def test_a_box_slides_across_100_tiles(project: Project, floor: str) -> None:
    project.write("map.tmx", tmx(tile_layer([[0] * 100, [1, 2] * 50]), tileset(FLOORS[floor])))
    box = '[[body]]\nname = "box"\nposition = [10, 7.7]\nvelocity = [158, 0]\nshape = "box"\nsize = [16, 16]\nfriction = 0\n'
    x, _, angle, vx, *_ = motion_at(project, in_place(project, "map.tmx", box), 600)["box"]
    assert [x, angle, vx] == pytest.approx([1590, 0, 158], abs=0.05)


def test_holes_and_corners_get_outlines_of_their_own(project: Project) -> None:
    scene = scene_of(project, tmx(tile_layer([[1, 1, 1, 0], [1, 0, 1, 0], [1, 1, 1, 0], [0, 0, 0, 1]])))
    squares = [{(x, y) for x in span for y in span} for span in [(0, 48), (16, 32), (48, 64)]]
    assert [corners(collider) for collider in colliders(scene["body"][0])] == squares


@pytest.mark.parametrize(
    ("flips", "expected"),
    [
        (0, {(0, 8), (16, 16), (0, 16)}),
        (FLIP_H, {(16, 8), (0, 16), (16, 16)}),
        (FLIP_V, {(0, 8), (16, 0), (0, 0)}),
        (FLIP_D, {(8, 0), (16, 16), (16, 0)}),
        (FLIP_D | FLIP_H, {(8, 0), (0, 16), (0, 0)}),
    ],
)
def test_a_tiles_shape_flips_with_it(project: Project, flips: int, expected: set[tuple[int, int]]) -> None:
    scene = scene_of(project, tmx(tile_layer([[2 | flips, 1]], name="scenery"), tileset(WEDGE)))
    assert corners(scene["body"][0]) == expected


OBJECTS: dict[str, Table] = {
    'width="32" height="16">': {"position": [116, 208], "shape": "box", "size": [32, 16]},
    'width="32" height="16" rotation="90">': {"position": [92, 216], "angle": "deg(90)", "shape": "box", "size": [32, 16]},
    'width="20" height="20"><ellipse/>': {"position": [110, 210], "shape": "circle", "radius": 10},
    'width="10" height="30"><capsule/>': {"position": [105, 215], "shape": "capsule", "radius": 5, "length": 20},
    'width="30" height="10"><capsule/>': {"position": [115, 205], "shape": "capsule", "radius": 5, "length": 20, "offset_angle": "deg(90)"},
    '><polygon points="0,0 9,0 0,7.5"/>': {"position": [100, 200], "shape": "polygon", "points": [[0, 0], [9, 0], [0, 7.5]]},
    '><polyline points="0,0 9,0 9,5"/>': {"position": [100, 200], "shape": "polyline", "points": [[0, 0], [9, 0], [9, 5]]},
    'gid="1">': {"position": [108, 192], "shape": "box", "size": [16, 16]},
    f'gid="{2 | FLIP_H}" width="32" height="64">': {"position": [116, 168], "shape": "polygon", "points": [[16, 0], [-16, 32], [16, 32]]},
}


@pytest.mark.parametrize("source", OBJECTS)
def test_an_object_becomes_a_body(project: Project, source: str) -> None:
    layer = objects(f'<object id="7" x="100" y="200" {source}</object>')
    assert scene_of(project, tmx(layer, tileset(WEDGE)))["body"] == [{"name": "object_7", "type": "static"} | OBJECTS[source]]


def test_an_oval_becomes_a_polygon_on_its_rim(project: Project) -> None:
    body = scene_of(project, tmx(objects('<object width="40" height="20"><ellipse/></object>')))["body"][0]
    assert [(x / 20) ** 2 + (y / 10) ** 2 for x, y in body["points"]] == pytest.approx([1] * 32, abs=1e-4)


def test_offsets_and_alignment_add_up(project: Project) -> None:
    layer = '<objectgroup offsetx="1" offsety="2"><object x="100" y="200" gid="1"/></objectgroup>'
    group = f'<group name="Collisions" offsetx="10" offsety="20">{layer}</group>'
    tiles = tileset('<tileoffset x="4" y="0"/>', 'objectalignment="top"')
    body = scene_of(project, tmx(group, tiles))["body"][0]
    assert (body["position"], body["offset"]) == ([111, 230], [4, 0])


def test_a_template_brings_its_own_tileset_and_yields_to_the_object(project: Project) -> None:
    project.write("sets/props.tsx", tileset(WEDGE))
    inner = f'<object name="rock" class="loot" gid="6">{properties(bodyType="dynamic", friction=0.2, density=3)}</object>'
    project.write("kinds/rock.tx", f'<template><tileset firstgid="5" source="..\\sets\\props.tsx"/>{inner}</template>')
    first = f'<object id="3" template="kinds/rock.tx" x="8" y="8">{properties(friction=0.9)}</object>'
    found = bodies(scene_of(project, tmx(objects(first, '<object id="4" template="kinds/rock.tx" x="40"/>', name="things"))))
    wedge = {"shape": "polygon", "points": [[-8, 0], [8, 8], [-8, 8]], "density": 3}
    assert found["rock_3"] == {"name": "rock_3", "tags": ["loot"], "position": [16, 0], "friction": 0.9} | wedge
    assert found["rock_4"]["friction"] == 0.2
    assert digest(project, "imported.toml") == digest(project, in_place(project, "map.tmx"))


def test_a_snapshot_resumes_without_the_levels_files(project: Project) -> None:
    crate = f'<object name="crate" x="4" y="-40" width="8" height="8">{properties(bodyType="dynamic")}</object>'
    files = [
        project.write("sets/tiles.tsx", tileset()),
        project.write("map.tmx", tmx(tile_layer([[1, 1]]) + objects(crate), '<tileset firstgid="1" source="sets/tiles.tsx"/>')),
    ]
    window = ["--frames", "90", "--from", "90", "-o", "-"]
    whole = project.run("run", in_place(project, "map.tmx"), "--snapshot", "s.snapshot", "--snapshot-at", "5", *window)
    for file in files:
        file.unlink()
    assert "crate" in whole.out and project.run("resume", "s.snapshot", *window).out == whole.out


def test_one_way_and_sensor_tiles(project: Project) -> None:
    tiles = f'<tile id="1" type="plank">{properties(oneWay="true")}</tile><tile id="2" type="water">{properties(isSensor=1)}</tile>'
    found = bodies(scene_of(project, tmx(tile_layer([[2, 2, 3, 3], [0, 0, 3, 3]], name="main"), tileset(tiles))))
    plank = {"tags": ["plank"], "shape": "segment", "points": [[0, 0], [32, 0]], "one_way": True}
    water = {"tags": ["water"], "shape": "box", "size": [32, 32], "offset": [48, 16], "sensor": True}
    assert plank.items() <= found["main_plank"].items() and water.items() <= found["main_water"].items()


def test_dynamic_tiles_are_bodies_of_their_own(project: Project) -> None:
    tiles = tileset(f'<tile id="0">{properties(bodyType="DynamicBody")}</tile>')
    found = bodies(scene_of(project, tmx(tile_layer([[1, 1]], name="crates"), tiles)))
    assert {name: body["position"] for name, body in found.items()} == {"crates_0_0": [8, 8], "crates_1_0": [24, 8]}


def test_conventions_choose_the_solid_layers(project: Project) -> None:
    layers = [
        tile_layer([[1]], name="tileCollision2"),
        tile_layer([[1]], name="marked", inner=properties(collidable="true")),
        tile_layer([[1, 3]], name="mixed"),
        tile_layer([[1]], name="sky"),
        tile_layer([[1]], name="non-solid"),
        tile_layer([[3]], name="solid background", inner=properties(solid="false")),
    ]
    project.write("map.tmx", tmx("\n".join(layers), tileset(f'<tile id="2">{properties(collides="true")}</tile>')))
    assert project.run("import", "map.tmx", "-o", "out.toml").out.splitlines()[:4] == [
        "took layer `tileCollision2`: 1 tile, by name",
        "took layer `marked`: 1 tile, by property `collidable`",
        "took layer `mixed`: 1 of 2 tiles, by tile property `collides`",
        "plain solids in layer `tileCollision2`: tile 0 of `tiles`",
    ]
    assert list(bodies(imported(project, "map.tmx", "--layer", "Sky", "--layer", "solid*"))) == ["sky", "solid background"]
    assert list(motion_at(project, in_place(project, "map.tmx", 'layers = ["sky"]'), 1)) == ["sky"]


def test_units_change_the_metre_and_not_the_pixels(project: Project) -> None:
    scene = scene_of(project, tmx(objects(BOX)), "--units-per-meter", "8")
    assert (scene["world"]["units_per_meter"], scene["body"][0]["size"]) == (8, [8, 8])
    assert scene_of(project, tmx(properties(pixelsPerMeter=4) + objects(BOX)))["world"]["units_per_meter"] == 4
