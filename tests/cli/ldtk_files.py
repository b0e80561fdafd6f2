"""Writes small LDtk projects."""

from typing import Any

Json = dict[str, Any]
VALUES = {"#": 1, "=": 2, "/": 3, "H": 4}
ENTITIES = {"P": "Player", "E": "Exit", "c": "Coin"}
CELL = 16


def ldtk_level(name: str, rows: list[str], x: int = 0, y: int = 0, depth: int = 0) -> Json:
    """Each entity fills its cell, and has its pivot at its feet."""
    shared = {"__cWid": len(rows[0]), "__cHei": len(rows), "__gridSize": CELL, "__pxTotalOffsetX": 0, "__pxTotalOffsetY": 0}
    entities = [
        {"__identifier": ENTITIES[mark], "__pivot": [0.5, 1], "iid": f"{x + column:04x}{row:04x}-0", "width": CELL, "height": CELL, "px": [CELL * column + 8, CELL * (row + 1)]}
        for row, marks in enumerate(rows)
        for column, mark in enumerate(marks)
        if mark in ENTITIES
    ]
    grid = [VALUES.get(mark, 0) for marks in rows for mark in marks]
    layers = [
        shared | {"__identifier": "Entities", "__type": "Entities", "layerDefUid": 2, "intGridCsv": [], "entityInstances": entities},
        shared | {"__identifier": "Collisions", "__type": "IntGrid", "layerDefUid": 1, "intGridCsv": grid, "entityInstances": []},
    ]
    size = {"pxWid": CELL * len(rows[0]), "pxHei": CELL * len(rows)}
    return {"identifier": name, "worldX": x, "worldY": y, "worldDepth": depth, "externalRelPath": None, "layerInstances": layers} | size


def ldtk_project(*levels: Json, layout: str = "Free") -> Json:
    values = [{"value": value, "identifier": name} for value, name in enumerate(["rock", "plank", None, "ladder"], 1)]
    layers = [
        {"__type": "Entities", "identifier": "Entities", "uid": 2, "gridSize": CELL, "intGridValues": []},
        {"__type": "IntGrid", "identifier": "Collisions", "uid": 1, "gridSize": CELL, "intGridValues": values},
    ]
    return {"jsonVersion": "1.5.3", "worldLayout": layout, "defaultGridSize": CELL, "defs": {"layers": layers}, "levels": list(levels), "worlds": []}


def layered_project(*layers: tuple[str, str, str], parallax: str = "", tags: dict[str, list[int]] | None = None) -> Json:
    """Each layer is a type, a name and one row of digits: a grid's values, or tile ids. A dot is an empty cell."""
    definitions, instances = [], []
    for uid, (kind, name, row) in enumerate(layers):
        values = [{"value": 1, "identifier": None}]
        definitions.append({"__type": kind, "identifier": name, "uid": uid, "gridSize": CELL, "intGridValues": values, "parallaxFactorX": 0.5 * (name == parallax)})
        tiles = [{"px": [CELL * column, 0], "src": [0, 0], "f": 0, "t": int(mark), "d": [column]} for column, mark in enumerate(row) if mark != "."]
        cells = {"IntGrid": {"intGridCsv": [int(mark) for mark in row.replace(".", "0")]}, "Tiles": {"gridTiles": tiles}, "AutoLayer": {"autoLayerTiles": tiles}}
        instances.append({"__type": kind, "__identifier": name, "layerDefUid": uid, "__tilesetDefUid": 99, "__cWid": len(row), "__cHei": 1, "__gridSize": CELL} | cells[kind])
    enum_tags = [{"enumValueId": tag, "tileIds": ids} for tag, ids in (tags or {}).items()]
    tileset = {"identifier": "Cave", "uid": 99, "tileGridSize": CELL, "__cWid": 5, "__cHei": 2, "enumTags": enum_tags}
    level = {"identifier": "A", "worldX": 0, "worldY": 0, "layerInstances": instances}
    return ldtk_project(level) | {"defs": {"layers": definitions, "tilesets": [tileset]}}
