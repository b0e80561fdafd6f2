"""What is made from the field tables: the JSON Schema and the reference page."""

import json
import subprocess
import tomllib
from typing import Any

import pytest
from conftest import BALL, RESTEP, ROOT, Project
from jsonschema import Draft7Validator

pytestmark = pytest.mark.heavy


@pytest.fixture(scope="module")
def validator() -> Any:
    printed = subprocess.run([RESTEP, "schema"], capture_output=True, text=True, check=True).stdout
    schema = json.loads(printed)
    Draft7Validator.check_schema(schema)
    return Draft7Validator(schema)


def mistakes(validator: Any, text: str) -> list[str]:
    return [error.message for error in validator.iter_errors(tomllib.loads(text))]


def test_every_gallery_scene_validates(validator: Any) -> None:
    scenes = sorted((ROOT / "scenes").rglob("*.toml"))
    assert len(scenes) > 40
    found = {scene.name: mistakes(validator, scene.read_text()) for scene in scenes}
    assert {name: messages for name, messages in found.items() if messages} == {}


def test_loose_spellings_validate_as_they_load(project: Project, validator: Any) -> None:
    project.write("_more.toml", "[params]\nside = 1")
    text = """
        include = "_more.toml"
        template.crate = { shape = " Box ", size = ["side", 1] }
        body = [{ template = "crate", type = "Dynamic", repeat = [2, "i + 1"], position = ["2 * i", "2 * j"], bullet = "i == 0" }]
        action = [{ do = "SET", target = "body_*", at = "0.5s", values = { friction = "1 / 2" } }]
    """
    project.write("loose.toml", text)
    project.run("validate", "loose.toml")
    assert mistakes(validator, text) == []


@pytest.mark.parametrize(
    ("addition", "named"),
    [
        ("restitutoin = 1", "restitutoin"),
        ("size = [1, 1]", "[1, 1]"),
        ("friction = -1", "-1"),
        ("velocity = [1, 2, 3]", "too long"),
        ('type = "dinamic"', "dinamic"),
        ("[solvre]", "solvre"),
        ('bullet = "yes"', "yes"),
        ('[[body]]\nshape = "circle"', "'radius' is a required"),
        ('[[action]]\ndo = "spawn"\nbody = { shape = "box" }', "'size' is a required"),
        ("[golden]\ntolerance = { postion = 1 }", "postion"),
        ("[template.crate]\nmas = 1", "mas"),
        ('[[level]]\nflie = "a.tmx"', "flie"),
        ('[[joint]]\ntype = "rope"', "'b' is a required"),
        ('[[body.collider]]\nshape = "box"', "'size' is a required"),
        ('[[action]]\ndo = "set"\ntarget = "ball"\nvalues = { name = "other" }', "name"),
        ('[[action]]\ndo = "spawn"\nbody = { radios = 1 }', "radios"),
    ],
)
def test_a_mistake_does_not_validate(validator: Any, addition: str, named: str) -> None:
    assert named in "\n".join(mistakes(validator, BALL + addition))


def test_an_editor_finds_words_defaults_and_hints(validator: Any) -> None:
    tables = validator.schema["definitions"]
    assert tables["body"]["properties"]["type"]["anyOf"][0]["enum"] == ["static", "kinematic", "dynamic"]
    assert tables["solver"]["properties"]["rate"]["default"] == 60
    assert all(key["description"] for table in tables.values() for key in table["properties"].values())


def test_no_table_hides_its_keys_from_taplo(validator: Any) -> None:
    """Taplo completes nothing in a table that has `allOf` beside `properties`."""
    assert [name for name, table in validator.schema["definitions"].items() if "allOf" in table] == []


def test_the_reference_is_fresh(project: Project) -> None:
    fresh = project.run("generate", "reference").out == (ROOT / "docs/scene-reference.md").read_text()
    assert fresh, "stale; run `build/restep generate reference > docs/scene-reference.md`"
