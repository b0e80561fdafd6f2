"""Random closed rooms, which no input should get the hero out of."""

import random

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
