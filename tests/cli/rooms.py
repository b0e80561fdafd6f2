"""Random levels whose answers are known by construction."""

import random
from dataclasses import dataclass, field

from conftest import ROOT


def closed_room(seed: int, budget: int) -> str:
    """Its walls are one thin line. Inside are slopes, one-way ledges, lifts that press against the walls, and crates."""
    draw = random.Random(seed)
    width, height = draw.uniform(7, 14), draw.uniform(4, 8)
    bodies = [f'type = "static", shape = "polyline", loop = true, points = [[0, 0], [{width}, 0], [{width}, {height}], [0, {height}]]']
    actions = []

    def place() -> str:
        return f"position = [{draw.uniform(2.6, width - 1)}, {draw.uniform(0.6, height - 0.6)}]"

    for _ in range(draw.randint(1, 2)):
        foot, top = draw.uniform(2, width - 1), draw.choice([0, height])
        bodies.append(f'type = "static", shape = "polygon", points = [[{foot}, {top}], [{width}, {top}], [{width}, {draw.uniform(1, height - 1)}]]')
    for _ in range(draw.randint(1, 3)):
        bodies.append(f'type = "static", shape = "box", size = [2, 0.2], one_way = true, angle = {draw.choice([0, 0.3, -0.2])}, {place()}')
    for lift in range(draw.randint(1, 2)):
        x, y = draw.uniform(3, width - 1), draw.uniform(1, height - 1)
        reach_x, reach_y = draw.choice([(0, height / 2), (x, 0), (1, 1)])
        one_way = draw.choice(["true", "false", "false"])
        bodies.append(f'name = "lift{lift}", type = "kinematic", shape = "box", size = [2, 0.3], one_way = {one_way}, position = [{x}, {y}]')
        wave = f"sin({draw.uniform(0.4, 2)} * (t + dt))"
        actions.append(f'from = 0, do = "move_to", target = "lift{lift}", position = ["{x} + {reach_x} * {wave}", "{y} + {reach_y} * {wave}"]')
    for _ in range(draw.randint(1, 3)):
        side = draw.uniform(0.4, 1.1)
        bodies.append(f'shape = "box", size = [{side}, {side}], mass = {draw.choice([1, 20, 200])}, {place()}')
    return f"""include = ["{ROOT / "tests/data/explore/_pad.toml"}"]
frames = "30s"
explore = {{ follow = "hero", budget = {budget} }}
character = [{{ name = "hero", position = [0.8, 0.92] }}]
body = [{", ".join("{" + body + "}" for body in bodies)}]
action = [{", ".join("{" + action + "}" for action in actions)}]
expect = [{{ always = "hero.x > 0 && hero.x < {width} && hero.y > 0 && hero.y < {height}" }}]
"""


@dataclass
class Hall:
    """A level whose goal can be reached, built from left to right. The hero jumps 2.5 m high and 7 m far."""

    draw: random.Random
    floor: list[tuple[float, float]] = field(default_factory=lambda: [(-3, 0)])
    bodies: list[str] = field(default_factory=list)
    actions: list[str] = field(default_factory=list)
    traps: list[tuple[float, float]] = field(default_factory=list)  # The range of x of each soft lock.

    def extend(self, *steps: tuple[float, float]) -> tuple[float, float]:
        """Returns where the floor ended before."""
        start = self.floor[-1]
        for dx, dy in steps:
            self.floor.append((self.floor[-1][0] + dx, self.floor[-1][1] + dy))
        return start

    def add_lift(self, x: float, low: float, high: float) -> None:
        name = f"lift{len(self.bodies)}"
        self.bodies.append(f'name = "{name}", type = "kinematic", shape = "box", size = [1.8, 0.2], one_way = true, position = [{x}, {low}]')
        height = f"{low} + {(high - low) / 2} * (1 - cos({self.draw.uniform(0.5, 1.2)} * (t + dt)))"
        self.actions.append(f'from = 0, do = "move_to", target = "{name}", position = [{x}, "{height}"]')

    def pit(self) -> None:
        """Too deep to jump out of, unless it has a ledge, or a lift that rises far enough."""
        kind = self.draw.choice(["shallow", "deep", "deep", "ledge", "lift", "short lift"])
        depth = self.draw.uniform(1, 2.3) if kind == "shallow" else self.draw.uniform(3.2, 4.2) + (2 if "lift" in kind else 0)
        width = self.draw.uniform(2.2, 4)
        x, y = self.extend((0, -depth), (width, 0), (0, depth))
        if kind == "ledge":
            self.bodies.append(f'template = "solid", size = [1, 0.1], one_way = true, position = [{x + 0.5}, {y - depth / 2}]')
        if "lift" in kind:
            self.add_lift(x + 1, y - depth + 0.2, y - 1 if kind == "lift" else y - 3.6)
        if kind in ("deep", "short lift"):
            self.traps.append((x, x + width))

    def wall(self) -> None:
        """With platforms or a lift in front of it."""
        x, y = self.extend((3, 0), (0, 4))
        if self.draw.random() < 0.5:
            self.add_lift(x + 2, y + 0.2, y + 3.5)
        else:
            self.bodies.append(f'template = "solid", size = [1.5, 0.1], one_way = true, position = [{x + 2}, {y + 2}]')

    def locked_door(self) -> None:
        """The key hangs before a cliff. Whoever drops off a high one without it can't come back."""
        cliff = self.draw.choice([2, 4])
        x, y = self.extend((3, 0), (0, -cliff), (6, 0))
        key, door = f"key{len(self.bodies)}", f"door{len(self.bodies)}"
        self.bodies.append(f'name = "{key}", template = "solid", sensor = true, size = [0.4, 0.4], position = [{x + 1}, {y + 3}]')
        self.bodies.append(f'name = "{door}", template = "solid", size = [0.5, 80], position = [{x + 8}, {y}]')
        self.actions.append(f'on = {{ event = "sensor_begin", a = "{key}", b = "hero" }}, do = "destroy", target = ["{key}", "{door}"]')
        if cliff > 3:
            self.traps.append((x + 3, x + 8))


def hall_with_traps(seed: int, budget: int) -> tuple[str, list[tuple[float, float]]]:
    """A scene of platforms, pits, lifts and keys, and where its soft locks are."""
    hall = Hall(random.Random(seed))
    for _ in range(3):
        hall.extend((hall.draw.uniform(5, 7), 0))
        hall.draw.choice([hall.pit, hall.pit, hall.wall, hall.locked_door])()
    end, _ = hall.extend((6, 0))
    outline = [[x, y] for x, y in [*hall.floor, (end + 6, 30), (-3, 30)]]
    bodies = [f'type = "static", shape = "polyline", loop = true, points = {outline}', *hall.bodies]
    scene = f"""include = "{ROOT}/tests/data/explore/_pad.toml"
        frames = "60s"
        explore = {{ goal = "hero.x > {end + 4}", never_stuck = true, budget = {budget} }}
        character = [{{ name = "hero", position = [0, 0.92] }}]
        body = [{", ".join("{" + body + "}" for body in bodies)}]
        action = [{", ".join("{" + action + "}" for action in hall.actions)}]
    """
    return scene, hall.traps
