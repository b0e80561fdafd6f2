"""One random edit to a gallery scene: `test` must notice whatever the CSV outputs show."""

import csv
import math
import os
import random
import re
import shutil

import pytest
from conftest import ROOT, Project

SCENES = sorted(path.relative_to(ROOT) for path in (ROOT / "scenes").rglob("[a-z]*.toml"))
OUTPUTS = ("bodies.csv", "events.csv", "probes.csv")
TOLERANCE = 0.01
SWAPS = [("true", "false"), ('"static"', '"kinematic"'), ('"kinematic"', '"static"'), ("false", "true")]

Tables = list[list[list[str]]]


def mutate(text: str, dice: random.Random) -> str:
    """Changes a number, swaps a word, drops a line, or renames something everywhere."""
    lines = text.split("\n")
    expectations = next((place for place, line in enumerate(lines) if line == "[[expect]]"), len(lines))
    place = dice.choice([place for place, line in enumerate(lines[:expectations]) if re.match(r"(?!description)\w+ =", line)])
    numbers = list(re.finditer(r"(?<![\w.])\d+(\.\d+)?", lines[place]))
    names = re.findall(r'^name = "(\w+)"|^\[material\.(\w+)\]|^\[probes\]\n(\w+)', text, re.MULTILINE)
    kind = dice.random()
    if kind < 0.2 and names:
        return re.sub(rf"\b{''.join(dice.choice(names))}\b", "renamed", text)
    if kind < 0.8 and numbers:
        found = dice.choice(numbers)
        value = float(found[0]) + dice.choice([1e-5, 1e-3, 0.05, 1])
        lines[place] = f"{lines[place][: found.start()]}{value:.10g}{lines[place][found.end() :]}"
    else:
        lines[place] = next((lines[place].replace(old, new) for old, new in SWAPS if old in lines[place]), "")
    return "\n".join(lines)


def outputs(project: Project, scene: str) -> Tables | None:
    if project.run("run", scene, "-o", OUTPUTS[0], "--events", OUTPUTS[1], "--probes", OUTPUTS[2], code=None).code > 1:
        return None
    return [list(csv.reader(project.read(name).splitlines())) for name in OUTPUTS]


def is_beyond_tolerance(before: Tables, after: Tables) -> bool:
    def values(tables: Tables) -> dict[tuple[str, ...], float]:
        bodies = {(*row[:3], title): float(cell) for row in tables[0][1:] for title, cell in zip(tables[0][0][3:9], row[3:9])}
        return bodies | {(row[0], title): float(cell) for row in tables[2][1:] for title, cell in zip(tables[2][0][2:], row[2:])}

    def events(tables: Tables) -> list[list[str]]:
        return sorted([row[0], row[2], *sorted(row[3:7]), row[-1]] for row in tables[1] if row[2] not in ("sleep", "wake"))

    old, new = values(before), values(after)
    if old.keys() != new.keys() or events(before) != events(after):
        return True
    return any(abs(old[key] - new[key]) > TOLERANCE * 1.01 or math.isnan(old[key]) != math.isnan(new[key]) for key in old)


@pytest.mark.parametrize("loose", [False, True], ids=["exact", "loose"])
def test_an_edit_that_changes_an_output_fails(project: Project, loose: bool) -> None:
    for folder in ("scenes", "golden"):
        shutil.copytree(ROOT / folder, project.path / folder)
    keys = ("position", "angle", "velocity", "angular_velocity", "probe") if loose else ()
    options = [word for key in keys for word in ("--set", f"golden.tolerance.{key}={TOLERANCE}")]
    seeds = max(60, int(os.environ.get("RESTEP_SEEDS", "0")))
    noticed = 0
    for seed in range(seeds):
        dice = random.Random(f"{seed} {loose}")
        scene = str(dice.choice(SCENES))
        original = project.read(scene)
        before = outputs(project, scene)
        assert before is not None
        project.write(scene, mutate(original, dice))
        after = outputs(project, scene)
        if after is not None and (is_beyond_tolerance(before, after) if loose else before != after):
            result = project.run("test", scene, "--check", "golden", *options, code=None)
            assert result.code == 1, f"seed {seed}, {scene}: {result.out}"
            noticed += 1
            project.write(scene, original)
            project.run("test", scene, "--check", "golden", *options)  # The control.
        project.write(scene, original)
    assert noticed > seeds // 4
