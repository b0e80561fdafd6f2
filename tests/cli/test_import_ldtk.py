"""LDtk projects, markers and a level's rules."""

import json
import tomllib
from typing import Any

import pytest
from conftest import Project
from ldtk_files import Json, ldtk_level, ldtk_project

LEFT = ldtk_level("Left", [".P.", "###"])
RIGHT = ldtk_level("Right", ["cEc", "###"], x=48)
TILED = """<map orientation="orthogonal" width="2" height="1" tilewidth="16" tileheight="16">
<tileset firstgid="1" name="cave" tilewidth="16" tileheight="16" tilecount="9"/>
<layer name="solid" width="2" height="1"><data encoding="csv">1,{second}</data></layer>
<objectgroup name="things" offsetx="100">
<object id="1" name="Player start" x="5" y="6"><point/></object>
<object id="2" class="lava" x="10" y="20" width="30" height="4"/>
<object id="3" class="coin" gid="2" x="0" y="16" width="16" height="16"/>
</objectgroup></map>"""


def imported(project: Project, source: Json, *options: str) -> dict[str, Any]:
    project.write("a.ldtk", json.dumps(source, indent=1))
    return tomllib.loads(project.run("import", "a.ldtk", "-o", "-", *options).out)


def corners(body: dict[str, Any]) -> set[tuple[float, ...]]:
    return {tuple(point) for collider in body.get("collider", [body]) for point in collider["points"]}


def test_neighbouring_levels_merge_into_one_outline(project: Project) -> None:
    (rock,) = imported(project, ldtk_project(LEFT, RIGHT))["body"]
    assert corners(rock) == {(0, 16), (96, 16), (96, 32), (0, 32)}


def test_entities_become_markers_at_their_centres(project: Project) -> None:
    markers = imported(project, ldtk_project(LEFT, RIGHT))["marker"]
    assert markers["Player"] == {"position": [24, 8], "size": [16, 16], "pivot": [24, 16], "tags": ["Entities", "Player"]}
    assert markers["Exit"]["position"] == [72, 8]
    assert sum(name.startswith("Coin_") for name in markers) == 2


def test_a_level_off_the_grid_keeps_its_place(project: Project) -> None:
    (rock,) = imported(project, ldtk_project(ldtk_level("A", ["#"], x=-21, y=5)))["body"]
    assert corners(rock) == {(-21, 5), (-5, 5), (-5, 21), (-21, 21)}


def test_external_levels_and_worlds_read_like_inline_ones(project: Project) -> None:
    project.write("a/Right.ldtkl", json.dumps(RIGHT))
    stub = RIGHT | {"layerInstances": None, "externalRelPath": "a/Right.ldtkl"}
    worlds = ldtk_project() | {"worlds": [{"worldLayout": "Free", "levels": [LEFT, stub]}]}
    assert imported(project, worlds) == imported(project, ldtk_project(LEFT, RIGHT))
    assert "give the .ldtk file" in project.run("import", "a/Right.ldtkl", "-o", "-", code=2).err


def test_a_grid_with_a_parallax_is_scenery_unless_it_is_chosen(project: Project) -> None:
    source = json.loads(json.dumps(ldtk_project(LEFT)).replace("Collisions", "Hills"))
    assert len(imported(project, source)["body"]) == 1
    source["defs"]["layers"][1]["parallaxFactorX"] = 0.5
    assert len(imported(project, source, "--layer", "Hills")["body"]) == 1
    assert "nothing in this map is solid" in project.run("import", "a.ldtk", "-o", "-", code=2).err


def test_levels_that_would_overlap_are_kept_apart(project: Project) -> None:
    source = ldtk_project(LEFT, ldtk_level("Cellar", ["E"], depth=1))
    assert list(imported(project, source)["marker"]) == ["Player"]
    assert "another depth: Cellar" in project.run("import", "a.ldtk", "-o", "-").err
    assert "Player" not in imported(project, ldtk_project(LEFT, RIGHT), "--level", "R*")["marker"]
    row = imported(project, ldtk_project(LEFT | {"worldX": -1}, RIGHT | {"worldX": -1}, layout="LinearHorizontal"))
    assert row["marker"]["Exit"]["position"] == [48 + 256 + 24, 8]


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ('"__cWid": 3', '"__cWid": 4', "needs 8"),
        ('"layerDefUid": 1', '"layerDefUid": 9', "no IntGrid layer"),
        ('"__type": "IntGrid"', '"__type": "Grid"', "type of LDtk layer"),
        ('"__gridSize": 16', '"__gridSize": 0', "__gridSize"),
        ('"px"', '"pixels"', "`px`"),
        ('"1.5.3"', '"0.7.2"', "open it in a newer LDtk"),
        ('"worldX": 0', '"worldX": "left"', "worldX"),
    ],
)
def test_a_damaged_project_gets_a_located_error(project: Project, old: str, new: str, words: str) -> None:
    project.write("a.ldtk", json.dumps(ldtk_project(LEFT), indent=1).replace(old, new))
    error = project.run("import", "a.ldtk", "-o", "-", code=2).err
    assert words in error and error.split(":")[0] == "a.ldtk" and int(error.split(":")[1]) > 1


def test_rules_say_what_the_game_means(project: Project) -> None:
    source = ldtk_project(ldtk_level("A", ["=.H./"]))
    imported(project, source)
    assert "class `ladder`; class `plank`; value 3" in project.run("import", "a.ldtk", "-o", "a.toml").out
    rules = ['class = "plank", is = "one_way"', 'value = 4, is = "sensor"', 'value = 3, is = "slope", heights = [0, 0.5]']
    plank, ladder, slope = imported(project, source, *(word for rule in rules for word in ("--rule", rule)))["body"]
    assert plank["one_way"] and corners(plank) == {(0, 0), (16, 0)}
    assert ladder["sensor"] and ladder["size"] == [16, 16]
    assert corners(slope) == {(64, 16), (80, 16), (80, 8)}
    assert len(imported(project, source, "--rule", 'class = ["plank", "ladder"], is = "not_solid"')["body"]) == 1


def test_a_flipped_tile_flips_its_slope(project: Project) -> None:
    project.write("a.tmx", TILED.format(second=2**31 + 1))
    scene = project.run("import", "a.tmx", "-o", "-", "--rule", 'tile = 0, is = "slope", heights = [0, 1]').out
    assert corners(tomllib.loads(scene)["body"][0]) == {(0, 16), (16, 0), (32, 16)}


def test_expressions_read_a_maps_markers_before_and_during_the_run(project: Project) -> None:
    project.write("a.tmx", TILED.format(second=1))
    project.write(
        "a.toml",
        """frames = 1
level = [{ file = "a.tmx", rules = [{ class = "lava", is = "sensor" }] }]
params.floor = "marker.lava.bottom"
body = [{ name = "marker", type = "static", shape = "circle", radius = 2, position = ["marker.Player_start.x", "floor"] }]
expect = [{ that = "marker.x == 105 && marker.y == 24 && marker.lava.left == 110 && lava_2.x == 125 && marker.coin.y == 8" }]
""",
    )
    project.run("run", "a.toml")
    project.edit("a.toml", "marker.coin.y", "marker.con.y")
    assert "did you mean `coin`" in project.run("validate", "a.toml", code=2).err


@pytest.mark.parametrize(
    ("rule", "words"),
    [
        ('class = "lavva", is = "sensor"', "did you mean `lava`"),
        ('class = "lava", is = "oneway"', "one_way"),
        ('is = "solid"', "exactly one of"),
        ('tile = 0, is = "slope"', "needs `heights`"),
        ('tile = [], is = "solid"', "is empty"),
        ('tile = 0, is = "solid", layers = "x"', "isn't a key of a rule"),
    ],
)
def test_a_wrong_rule_is_refused_at_its_line(project: Project, rule: str, words: str) -> None:
    project.write("a.tmx", TILED.format(second=1))
    project.write("a.toml", f'[[level]]\nfile = "a.tmx"\nrules = [{{ {rule} }}]')
    error = project.run("validate", "a.toml", code=2).err
    assert "a.toml:3:" in error and words in error
