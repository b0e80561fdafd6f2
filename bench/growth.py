"""Ten times as many of each kind of thing in a scene must cost at most 13 times as much, in work and in memory."""

from collections.abc import Callable, Iterator
from pathlib import Path

from measuring import RESTEP, instructions, peak_mebibytes, report_ratio, seconds

BALL = 'body = [{ name = "ball", shape = "circle", radius = 0.4, gravity_scale = 0, can_sleep = false }]\n'
# Each ball lands on a floor of its own, in the same frame.
BALLS = """frames = 30
body = [{ name = "floor", repeat = N, type = "static", shape = "box", size = [1, 1], position = ["2 * mod(i, 100)", "4 * floor(i / 100)"] },
        { name = "ball", repeat = N, shape = "circle", radius = 0.4, position = ["2 * mod(i, 100)", "4 * floor(i / 100) + 1"] }]
"""
GRID = '["2 * mod(i, 100)", "4 * floor(i / 100) + 1"]'
RUN = "run scene.toml"
UPDATE = "test scene.toml --update -j 1"


def lines(template: str) -> Callable[[int], str]:
    return lambda count: "".join(template.replace("#", str(i)) + "\n" for i in range(count))


def tile_map(count: int) -> str:
    cells = ",".join("1" if (i * 7 + i // 100) % 5 == 0 else "0" for i in range(count))
    Path("map.tmx").write_text(
        f'<map orientation="orthogonal" width="100" height="{count // 100}" tilewidth="16" tileheight="16">'
        '<tileset firstgid="1" name="t" tilewidth="16" tileheight="16" tilecount="1"/>'
        f'<layer name="collision" width="100" height="{count // 100}"><data encoding="csv">{cells}</data></layer></map>'
    )
    return 'frames = 10\nlevel = [{ file = "map.tmx" }]\n'


# Each has its smaller count, its command, and its scene with N for the count. A function gives more of the text.
CASES: dict[str, tuple[int, str, str, Callable[[int], str] | None]] = {
    "scheduled actions": (300, RUN, "frames = N\n" + BALL + 'action = [{ repeat = N, at = "i", do = "impulse", target = "ball", value = [1e-6, 0] }]', None),
    "actions with ranges": (300, RUN, 'frames = "N + 9"\n' + BALL + 'action = [{ repeat = N, from = "i", to = "i + 5", do = "torque", target = "ball", value = 0 }]', None),
    "scheduled expectations": (300, RUN, "frames = N\n" + BALL + 'expect = [{ repeat = N, at = "i", that = "ball.y < 1" }]', None),
    "scheduled queries": (300, RUN, "frames = N\n" + BALL + 'query = [{ repeat = N, at = "i", type = "overlap_point", origin = [0, 0] }]', None),
    "event expectations": (200, RUN, BALLS + 'expect = [{ repeat = N, event = "contact_begin", a = "ball_{i}" }]', None),
    "`on` actions": (200, RUN, BALLS + 'action = [{ repeat = N, do = "destroy", target = "$a", on = { event = "contact_begin", a = "ball_{i}" } }]', None),
    "`most` inside `each`": (200, RUN, BALLS + """expect = [{ each = "ball_*", always = 'it.y <= most("ball_*", it.y)' }]""", None),
    "joints": (200, RUN, BALLS + 'joint = [{ repeat = N, type = "rope", a = "floor_{i}", b = "ball_{i}" }]', None),
    "areas": (200, RUN, BALLS + f'area = [{{ repeat = N, shape = "box", size = [1, 1], drag = 1, position = {GRID} }}]', None),
    "sensors": (200, RUN, BALLS.replace('type = "static"', 'type = "static", sensor = true'), None),
    "queries": (200, RUN, BALLS + f'query = [{{ repeat = N, type = "ray", origin = {GRID}, direction = [0, -1], distance = 2 }}]', None),
    "characters": (100, RUN, 'frames = 30\ncharacter = [{ repeat = N, position = ["9 * mod(i, 100)", "9 * floor(i / 100)"] }]', None),
    "colliders of one body": (200, RUN, f'frames = 30\nbody = [{{ type = "kinematic", velocity = [1, 0], collider = [{{ repeat = N, shape = "circle", radius = 0.4, offset = {GRID} }}] }}]', None),
    "contact actions": (200, RUN, 'world.rules = "box2d"\n' + BALLS + 'action = [{ repeat = N, from = 0, do = "contact", target = "ball_{i}", other = "floor_{i}", friction = 0 }]', None),
    "probes, in a diff": (300, "diff scene.toml scene.toml --set params.a=1 --tolerance probe=9", "frames = 30\nparams.a = 0\n" + BALL + "[probes]\n", lines('p# = "ball.x + a"')),
    "markers": (300, RUN, "frames = 30\n" + BALL, lines("marker.m#.position = [#, 0]")),
    "materials": (300, RUN, "frames = 30\n" + BALL, lines("material.m#.friction = 1")),
    "inputs": (300, RUN, 'frames = 30\ninputs = "random"\n' + BALL, lines("input.i#.range = [0, 1]")),
    "variables": (300, RUN, "frames = 30\n" + BALL + "[vars]\n", lines("v# = 1")),
    "params": (300, RUN, "frames = 30\n" + BALL + "[params]\n", lines("p# = 1")),
    "frames of spawning": (2000, UPDATE, "frames = N\n" + BALL + 'action = [{ from = 0, do = "spawn", body = { name = "b{n}", mass = 1 } }, { from = 9, do = "destroy", target = "b{n}" }]', None),
    "cells of a tile map": (10_000, UPDATE, "", tile_map),
}  # fmt: skip


def measure() -> Iterator[bool]:
    for name, (count, command, scene, more) in CASES.items():
        costs = []
        for size in (count, 10 * count):
            Path("scene.toml").write_text(scene.replace("N", str(size)) + (more(size) if more else ""))
            arguments = [*command.split(), *(["--golden", f"{name}{size}"] if command == UPDATE else [])]
            # `test` starts the program again, which Valgrind can't follow.
            cost = seconds if command == UPDATE else instructions
            costs.append((cost(RESTEP, *arguments), peak_mebibytes(RESTEP, *arguments)))
        (few, small), (many, large) = costs
        yield report_ratio(max(many / few, large / small), 13, f"{name}, up to {large:.0f} MiB")
    crowds = []
    for size in (10, 100):
        Path("scene.toml").write_text(f"frames = 30\ncharacter = [{{ repeat = {size} }}]")
        crowds.append(instructions(RESTEP, *RUN.split()))
    yield report_ratio(crowds[1] / crowds[0], 130, "100 characters on one spot, which may cost the square")
