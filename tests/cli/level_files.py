"""Builds small R.U.B.E. scenes and Tiled maps, and reads back what restep makes of them."""

import csv
import json
import subprocess
import tomllib
from pathlib import Path
from typing import Any

from conftest import RESTEP, Project

Table = dict[str, Any]
MOTION = ("x", "y", "angle", "vx", "vy", "omega")


def imported(project: Project, level: str | Path, *options: str) -> Table:
    """The scene that `import` writes, which stays in imported.toml."""
    project.run("import", str(level), "-o", "imported.toml", *options)
    scene = tomllib.loads((project.path / "imported.toml").read_text())
    del scene["description"]
    return scene


def bodies(scene: Table) -> dict[str, Table]:
    return {body["name"]: body for body in scene["body"]}


def colliders(body: Table) -> list[Table]:
    return list(body.get("collider", [body]))


def digest(project: Project, scene: str, frames: int = 60) -> str:
    return str(json.loads(project.run("run", scene, "--frames", str(frames), "--json", "-").out)["digest"])


def in_place(project: Project, level: str | Path, rest: str = "") -> str:
    """Writes a scene that reads the level in place."""
    project.write("in_place.toml", f"[[level]]\nfile = {json.dumps(str(level))}\n{rest}")
    return "in_place.toml"


def motion_at(project: Project, scene: str, frame: int) -> dict[str, list[float]]:
    last = str(frame)
    text = project.run("run", scene, "--frames", str(max(frame, 1)), "--from", last, "--to", last, "--bodies", "*", "-o", "-").out
    return {row["body"]: [float(row[key]) for key in MOTION] for row in csv.DictReader(text.splitlines())}


def plain_motion_at(level: Path, frame: int) -> list[list[float]]:
    """Each body's motion and then its mass, from Box2D alone."""
    command = [str(RESTEP.with_name("plain_rube_loader")), str(level), str(frame)]
    text = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    return [[float(word) for word in line.split()] for line in text.splitlines()]


def polygon(*points: tuple[float, float]) -> Table:
    return {"vertices": {"x": [x for x, _ in points], "y": [y for _, y in points]}}


def rube_box(x: float, y: float, width: float = 1, height: float = 1, dynamic: bool = True, **keys: Any) -> Table:
    w, h = width / 2, height / 2
    fixture = {"polygon": polygon((w, -h), (w, h), (-w, h), (-w, -h)), "density": 1, "friction": 0.4}
    body: Table = {"type": 2 if dynamic else 0, "position": {"x": x, "y": y}, "awake": True, "fixture": [fixture]}
    if dynamic:
        mass = width * height
        body |= {"massData-mass": mass, "massData-I": mass * (width**2 + height**2) / 12}
    return body | keys


def rube(body_list: list[Table], joints: list[Table] | None = None, **keys: Any) -> str:
    world = {"gravity": {"x": 0, "y": -10}, "allowSleep": True, "warmStarting": True, "continuousPhysics": True}
    return json.dumps(world | {"body": body_list, "joint": joints or []} | keys, indent=1)


def properties(**values: Any) -> str:
    entries = "".join(f'<property name="{name}" value="{value}"/>' for name, value in values.items())
    return f"<properties>{entries}</properties>"


def tileset(inner: str = "", attributes: str = "") -> str:
    return (
        f'<tileset firstgid="1" name="tiles" tilewidth="16" tileheight="16" tilecount="8" {attributes}>'
        f'<image source="tiles.png" width="128" height="16"/>{inner}</tileset>'
    )


def tile_layer(rows: list[list[int]], name: str = "solid", inner: str = "", data: str = "") -> str:
    data = data or '<data encoding="csv">\n' + ",\n".join(",".join(map(str, row)) for row in rows) + "\n</data>"
    return f'<layer name="{name}" width="{len(rows[0])}" height="{len(rows)}">{inner}\n{data}</layer>'


def objects(*entries: str, name: str = "collision") -> str:
    return f'<objectgroup name="{name}">\n' + "\n".join(entries) + "\n</objectgroup>"


def tmx(layers: str, tiles: str = tileset(), attributes: str = 'orientation="orthogonal"') -> str:
    """The map is on line 1, its tileset on line 2, and its layers start on line 3."""
    return f'<map {attributes} width="100" height="8" tilewidth="16" tileheight="16">\n{tiles}\n{layers}\n</map>\n'
