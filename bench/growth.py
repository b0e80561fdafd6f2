"""Ten times as many of each kind of thing in a scene must cost at most 13 times as much, in work and in memory."""

import shutil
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
# Box2D looks through all contacts again after each continuous collision, which would hide our own cost.
DISCRETE = "solver.continuous = false\n"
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


def includes(count: int) -> str:
    for i in range(count):
        Path(f"part_{i}.toml").write_text(f'body = [{{ name = "b{i}", mass = 1 }}]')
    return f"include = {[f'part_{i}.toml' for i in range(count)]}\n"


def level_rules(count: int) -> str:
    """With an object for each."""
    objects = lines('<object id="1#" class="c#" x="#00" width="16" height="16"/>')(count)
    Path("map.tmx").write_text(f'<map orientation="orthogonal" tilewidth="16" tileheight="16"><objectgroup name="a">{objects}</objectgroup></map>')
    return 'frames = 5\n[[level]]\nfile = "map.tmx"\n' + lines('[[level.rules]]\nclass = "c#"\nis = "sensor"')(count)


# Each has its smaller count, its command, and its scene with N for the count. A function gives more of the text.
Case = tuple[int, str, str, Callable[[int], str] | None]
CASES: dict[str, Case] = {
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
    "sensors destroyed with a visitor inside": (500, RUN, BALLS.replace('type = "static"', 'type = "static", sensor = true') + 'action = [{ do = "destroy", target = "$a", on = { event = "sensor_begin", a = "floor_*" } }]', None),
    "bodies destroyed while pushed": (500, RUN, BALLS + 'action = [{ at = 3, do = "force", target = "ball_*", value = [1, 0] }, { at = 3, do = "destroy", target = "ball_*" }]', None),
    "bodies that break": (100, RUN, DISCRETE + BALLS.replace("radius = 0.4", "radius = 0.4, break_speed = 0.5"), None),
    "joints on one body, destroyed": (300, RUN, BALLS + 'joint = [{ repeat = N, name = "j", type = "rope", a = "floor_0", b = "ball_{i}" }]\naction = [{ at = 3, do = "destroy", target = "j_*" }]', None),
    "gears, destroyed": (200, RUN, BALLS + 'joint = [{ repeat = "N + 0", name = "j", type = "revolute", b = "ball_{i}" }, { repeat = "N - 1", type = "gear", joint_a = "j_{i}", joint_b = "j_{i + 1}" }]\naction = [{ at = 3, do = "destroy", target = "j_*" }]', None),
    "moves of kinematic bodies": (200, RUN, DISCRETE + BALLS.replace('"static"', '"kinematic"') + 'action = [{ from = 0, do = "move_to", target = "floor_*", angle = "t" }]', None),
    "tags, each with an action": (200, RUN, BALLS.replace("radius = 0.4", 'radius = 0.4, tags = ["t{i}"]') + 'action = [{ repeat = N, from = 0, do = "torque", target = "#t{i}", value = 0 }]', None),
    "tags, each with an event expectation": (200, RUN, BALLS.replace("radius = 0.4", 'radius = 0.4, tags = ["t{i}"]') + 'expect = [{ repeat = N, event = "contact_begin", a = "#t{i}" }]', None),
    "globs, each with an expectation": (200, RUN, BALLS.replace('"ball"', '"ball_{i}_x"') + """expect = [{ repeat = N, each = "ball_{i}_*", that = "it.y > 0" }]""", None),
    "globs, each with an `on` action": (200, RUN, BALLS.replace('"ball"', '"ball_{i}_x"') + 'action = [{ repeat = N, do = "destroy", target = "$a", on = { event = "contact_begin", a = "ball_{i}_*" } }]', None),
    "`touching` expectations": (200, RUN, BALLS + """expect = [{ repeat = N, eventually = 'touching("ball_{i}", "floor_{i}")' }]""", None),
    "`previous` inside `each`": (200, RUN, BALLS + 'expect = [{ each = "ball_*", always = "it.y < previous(it.y) + 1" }]', None),
    "`count` in a `when`": (200, RUN, BALLS + """action = [{ from = 0, do = "torque", target = "ball_*", value = 0, when = 'it.y < count("ball_*")' }]""", None),
    "spawns in one frame": (200, RUN, "frames = 5\n" + BALL + f'action = [{{ repeat = N, at = 1, do = "spawn", body = {{ name = "b{{i}}", shape = "circle", radius = 0.4, position = {GRID} }} }}]', None),
    "templates": (900, RUN, 'frames = 5\nbody = [{ repeat = N, template = "t{i}" }]\n', lines("template.t#.mass = 1")),
    "includes": (100, RUN, "frames = 5\n", includes),
    "rows of inputs": (2000, RUN, "frames = N\ninput.a.range = [0, 1]\n" + BALL, lines("[[inputs]]\nframe = #\na = 1")),
    "rules of a level": (100, RUN, "", level_rules),
    "probes, in a diff": (300, "diff scene.toml scene.toml --set params.a=1 --tolerance probe=9", "frames = 30\nparams.a = 0\n" + BALL + "[probes]\n", lines('p# = "ball.x + a"')),
    "markers": (300, RUN, "frames = 30\n" + BALL, lines("marker.m#.position = [#, 0]")),
    "materials": (900, RUN, f'frames = 5\nbody = [{{ repeat = N, material = "m{{i}}", shape = "circle", radius = 0.4, position = {GRID} }}]\n', lines("material.m#.friction = 1")),
    "inputs": (300, RUN, 'frames = 30\ninputs = "random"\n' + BALL, lines("input.i#.range = [0, 1]")),
    "variables": (300, RUN, "frames = 30\n" + BALL + "[vars]\n", lines("v# = 1")),
    "params": (300, RUN, "frames = 30\n" + BALL + "[params]\n", lines("p# = 1")),
    "frames of spawning": (2000, UPDATE, "frames = N\n" + BALL + 'action = [{ from = 0, do = "spawn", body = { name = "b{n}", mass = 1 } }, { from = 9, do = "destroy", target = "b{n}" }]', None),
    "cells of a tile map": (10_000, UPDATE, "", tile_map),
}  # fmt: skip


# These may cost the square. Characters on one spot all meet each other, and each change to a collider wakes all that is
# around its body.
SQUARE_CASES: dict[str, Case] = {
    "characters on one spot": (24, RUN, "frames = 30\ncharacter = [{ repeat = N }]", None),
    "colliders of one body, each changed": (50, RUN, f'frames = 5\nbody = [{{ type = "static", collider = [{{ repeat = N, name = "c", shape = "circle", radius = 0.4, offset = {GRID} }}] }}]\n' + 'action = [{ at = 1, do = "set", target = "c_*", values = { friction = 1 } }, { at = 3, do = "destroy", target = "c_*" }]', None),
}  # fmt: skip


def measure() -> Iterator[bool]:
    for name, (count, command, scene, more) in (CASES | SQUARE_CASES).items():
        costs = []
        for size in (count, 10 * count):
            Path("scene.toml").write_text(scene.replace("N", str(size)) + (more(size) if more else ""))
            arguments = command.split()
            # `test` works in several processes, so it is timed.
            cost = min(updating_seconds(arguments) for _ in range(5)) if command == UPDATE else instructions(RESTEP, *arguments)
            shutil.rmtree("golden", ignore_errors=True)
            costs.append((cost, peak_mebibytes(RESTEP, *arguments)))
        (few, small), (many, large) = costs
        yield report_ratio(max(many / few, large / small), 130 if name in SQUARE_CASES else 13, f"{name}, up to {large:.0f} MiB")


def updating_seconds(arguments: list[str]) -> float:
    shutil.rmtree("golden", ignore_errors=True)
    return seconds(RESTEP, *arguments)
