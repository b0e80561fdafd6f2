"""Runs on the gallery's levels, and on those in the folder that RESTEP_LEVELS names."""

import os
import re
from pathlib import Path

import pytest
from conftest import ROOT, Project
from level_files import bodies, digest, imported, in_place, motion_at, plain_motion_at

GALLERY = ROOT / "scenes" / "levels"


def holds_key(path: Path, key: str) -> bool:
    return re.search(rf'"{key}"\s*:\s*\[', path.read_text(errors="replace")) is not None


def is_rube(path: Path) -> bool:
    return path.suffix == ".json" and holds_key(path, "body")


def levels_in(folder: Path) -> list[Path]:
    found = [
        path
        for path in sorted(folder.resolve().rglob("*"))
        if path.suffix in (".tmx", ".tmj", ".ldtk") or is_rube(path) or (path.suffix == ".json" and holds_key(path, "layers"))
    ]
    assert found, f"{folder} holds no levels"
    return found


FURTHER = os.environ.get("RESTEP_LEVELS")
LEVELS = levels_in(GALLERY) + (levels_in(Path(FURTHER)) if FURTHER else [])


@pytest.mark.parametrize("level", LEVELS, ids=lambda path: path.name)
def test_a_level_imports_and_repeats(project: Project, level: Path) -> None:
    scene = imported(project, level)
    assert digest(project, "imported.toml") == digest(project, in_place(project, level))
    project.run("test", "imported.toml", "in_place.toml", "--check", "determinism,continuation")
    if not is_rube(level):
        return
    # Soon after the start, since a pile makes much of the last bit of a velocity.
    for frame, within in ((0, 0), (10, 1e-3)):
        ours = motion_at(project, "imported.toml", frame)
        for (name, body), theirs in zip(bodies(scene).items(), plain_motion_at(level, frame), strict=True):
            assert ours[name][:3] == pytest.approx(theirs[:3], rel=1e-7, abs=within), name
            assert "mass" not in body or body["mass"] == pytest.approx(theirs[6], rel=1e-7), name
