"""Which layers are solid, what rules and markers make of them."""

import json
import resource
import tomllib
from typing import Any

import pytest
from conftest import SANITIZED, Project
from ldtk_files import Json, layered_project, ldtk_level, ldtk_project

MAP = """<map orientation="orthogonal" width="2" height="1" tilewidth="16" tileheight="16">
<tileset firstgid="1" name="cave" tilewidth="16" tileheight="16" tilecount="9"><tileoffset x="0" y="8"/>
<tile id="1" type="spawn"/><tile id="2"><objectgroup><object width="16" height="16"/></objectgroup></tile></tileset>
<layer name="solid" width="2" height="1"><data encoding="csv">1,1</data></layer>
{}</map>"""


def imported(project: Project, source: Json | str, *options: str) -> dict[str, Any]:
    project.write("level", source if isinstance(source, str) else json.dumps(source))
    return tomllib.loads(project.run("import", "level", "-o", "-", *options).out)


def spans(scene: dict[str, Any]) -> dict[str, set[tuple[float, float]]]:
    """For each body, the first and last x of each of its outlines, in cells."""
    xs = {body["name"]: [[x / 16 for x, _ in collider["points"]] for collider in body.get("collider", [body])] for body in scene["body"]}
    return {name: {(min(line), max(line)) for line in lines} for name, lines in xs.items()}


@pytest.mark.parametrize(
    ("names", "solid"),
    [
        ("Foreground IntGrid", "IntGrid"),
        ("Underground_water Dirt", "Underground_water Dirt"),
        ("No_collision Collisions", "Collisions"),
        ("NonSolid noncollidable Collisions_off Dirt", "Dirt"),
        ("Walls_no_climb Collisions", "Walls_no_climb Collisions"),
        ("Bg_walls BGWalls BackgroundWalls Walls", "Walls"),
        ("Far_walls Collisions", "Collisions"),
        ("Background Foreground", "Foreground"),
    ],
)
def test_grids_are_chosen_by_whole_words(project: Project, names: str, solid: str) -> None:
    source = layered_project(*(("IntGrid", name, "11") for name in names.split()), parallax="Far_walls")
    assert list(spans(imported(project, source))) == solid.split()


def test_a_grid_that_may_be_the_floor_is_not_dropped_in_silence(project: Project) -> None:
    imported(project, layered_project(("IntGrid", "Walls", "1."), ("IntGrid", "Dirt", ".1")))
    assert "`Dirt` is left out" in project.run("import", "level", "-o", "-").err
    assert "left out" not in project.run("import", "level", "-o", "-", "--layer", "Walls").err


def test_no_in_a_tiled_layers_name_outweighs_its_tiles_shapes(project: Project) -> None:
    layer = '<layer name="{}" width="2" height="1"><data encoding="csv">3,3</data></layer>'
    assert len(imported(project, MAP.format(layer.format("props")))["body"]) == 2
    assert len(imported(project, MAP.format(layer.format("props, no collision")))["body"]) == 1


def test_entities_are_markers_whatever_their_layer_is_called(project: Project) -> None:
    scene = imported(project, json.dumps(ldtk_project(ldtk_level("A", ["Pc", "##"]))).replace('ifier": "Entities', 'ifier": "Physics_objects'))
    assert (len(scene["body"]), set(scene["marker"])) == (1, {"Player", "Coin"})


def test_a_layer_of_tiles_is_solid_by_its_name_by_request_or_by_a_rule(project: Project) -> None:
    assert spans(imported(project, layered_project(("Tiles", "Collisions", "12.3"), ("Tiles", "Props", "1111")))) == {"Collisions": {(0, 2), (3, 4)}}
    source = layered_project(("Tiles", "Art", "12.3"), ("AutoLayer", "Wall_tops", "3333"), tags={"Rock": [2, 3]})
    assert spans(imported(project, source, "--layer", "Wall_tops")) == {"Wall_tops_Rock": {(0, 4)}}
    assert spans(imported(project, source, "--rule", 'tile = [1, 3], is = "solid"')) == {"Art": {(0, 1)}, "Art_Rock": {(3, 4)}}
    assert spans(imported(project, source, "--rule", 'class = "Rock", is = "solid"')) == {"Art_Rock": {(1, 2), (3, 4)}}
    assert "its layers are `Art`, `Wall_tops`" in project.run("import", "level", "-o", "-", code=2).err


def test_a_solid_tag_counts_where_no_layer_is_named_as_solid(project: Project) -> None:
    layers = [("Tiles", "Background", "1111"), ("Tiles", "Foreground", "12.1")]
    assert spans(imported(project, layered_project(*layers, tags={"Solid": [1]}))) == {"Foreground": {(0, 1), (3, 4)}}
    assert spans(imported(project, layered_project(*layers, ("IntGrid", "Walls", "1..."), tags={"Solid": [1]}))) == {"Walls": {(0, 1)}}


def test_a_flipped_ldtk_tile_flips_its_slope(project: Project) -> None:
    source = json.dumps(layered_project(("Tiles", "Art", "1"))).replace('"f": 0', '"f": 1')
    (slope,) = imported(project, source, "--rule", 'tile = 1, is = "slope", heights = [0, 1]')["body"]
    assert sorted(slope["points"]) == [[0, 0], [0, 16], [16, 16]]


def test_a_one_way_slope_is_passed_from_below_and_walked_up(project: Project) -> None:
    project.write("a.ldtk", json.dumps(ldtk_project(ldtk_level("A", ["../=", "./..", "####"]))))
    scene = """frames = 60
level = [{{ file = "a.ldtk", rules = [{{ value = 3, is = "one_way", heights = [0, 1] }}, {{ value = 2, is = "one_way" }}] }}]
character = [{{ name = "hero", position = [{}, 26], radius = 4, length = 2 }}]
action = [{{ do = "walk", target = "hero", value = {} }}]
expect = [{{ that = "{}" }}]"""
    for x, speed, outcome in [(6, 50, "hero.y < 0 && hero.grounded"), (56, -50, "hero.x < 10 && hero.y > 26")]:
        project.write("a.toml", scene.format(x, speed, outcome))
        project.run("run", "a.toml")


@pytest.mark.parametrize(
    ("rule", "words"),
    [
        ('class = ["rock", "plnk"]', "did you mean `plank`"),
        ("value = [1, 9]", "the id 9 matches no"),
        ('class = "rock", layer = "Colisions"', "did you mean `Collisions`"),
        ('class = ["rock", "Coin"], layer = "Collisions"', "the class `Coin` matches no"),
    ],
)
def test_each_name_in_a_rule_must_match(project: Project, rule: str, words: str) -> None:
    project.write("level", json.dumps(ldtk_project(ldtk_level("A", ["c.", "#="]))))
    assert words in project.run("import", "level", "-o", "-", "--rule", f'{rule}, is = "sensor"', code=2).err


def test_a_marker_is_where_tiled_draws_its_object(project: Project) -> None:
    objects = """<objectgroup name="things"><object id="1" gid="2" x="0" y="0"/>
<object id="2" name="big" gid="1" x="32" y="0" width="32" height="32"/>
<object id="3" name="label" x="100" y="100" width="80" height="20"><text>hi</text></object></objectgroup>"""
    markers = imported(project, MAP.format(objects))["marker"]
    assert markers["spawn"] == {"position": [8, 0], "size": [16, 16], "pivot": [0, 0], "tags": ["spawn", "things"]}
    assert (markers["big"]["position"], markers["label"]["position"]) == ([48, 0], [140, 110])


def test_nameless_objects_go_by_their_layer(project: Project) -> None:
    source = MAP.format('<objectgroup name="coins"><object id="7" x="0" y="0" width="8" height="8"/></objectgroup>')
    assert imported(project, source)["marker"]["coins_7"]["tags"] == ["coins"]
    coin = imported(project, source, "--rule", 'layer = "coins", is = "sensor"')["body"][1]
    assert coin["sensor"] and coin["tags"] == ["coins"]


def test_slivers_get_one_warning(project: Project) -> None:
    slivers = "".join(f'<object id="{i}" x="{i}" width="{i % 2 * 30 + 0.01}" height="0.01"/>\n' for i in range(1, 13))
    project.write("level", MAP.format(f'<objectgroup name="solid">{slivers}</objectgroup>'))
    said = project.run("import", "level", "-o", "-").err
    assert said.count("warning") == 1 and "and 11 more" in said


def in_256_mib() -> None:
    resource.setrlimit(resource.RLIMIT_AS, (2**28, 2**28))


@pytest.mark.skipif(SANITIZED, reason="the sanitizers reserve too much address space")
@pytest.mark.parametrize("form", ["ldtk", "json", "xml"])
def test_a_cell_takes_a_few_bytes(project: Project, form: str) -> None:
    count = 1_200_000
    layer = {"type": "tilelayer", "name": "solid", "width": count, "height": 1, "data": [1] + [0] * (count - 1)}
    sizes = {"tilewidth": 16, "tileheight": 16}
    cells = '<data><tile gid="1"/>' + "<tile/>" * (count - 1)
    sources = {
        "ldtk": lambda: json.dumps(layered_project(("IntGrid", "Walls", "1" + "." * count))),
        "json": lambda: json.dumps(sizes | {"layers": [layer], "tilesets": [sizes | {"firstgid": 1}]}),
        "xml": lambda: MAP.format("").replace('width="2"', f'width="{count}"').replace('<data encoding="csv">1,1', cells),
    }
    project.write("level", sources[form]())
    assert "1 body" in project.run("import", "level", "-o", "a.toml", preexec_fn=in_256_mib).out
