"""Scenes that once gave wrong physics, over a grid of speeds, masses and rates."""

import itertools
from collections.abc import Iterable
from typing import Any

from conftest import Project

RATES = [30, 60, 144]
FLOOR = '{ type = "static", shape = "box", position = [0, -0.5], size = [400, 1] }'


def passes_everywhere(project: Project, scene: str, **grid: Iterable[Any]) -> None:
    """Writes the scene with each combination as its params, and runs every check that needs no golden."""
    grid["rate"] = RATES
    combinations = [dict(zip(grid, values, strict=True)) for values in itertools.product(*grid.values())]
    for params in combinations:
        name = "_".join(f"{key}{value}" for key, value in params.items())
        header = "".join(f"params.{key} = {value}\n" for key, value in params.items())
        project.write(f"scenes/{name}.toml", f"solver.rate = {params['rate']}\n{header}{scene}")
    result = project.run("test", "scenes", "--check", "expect,determinism,continuation,rollback", "--rollback-depth", 1)
    assert f"{len(combinations)} passed" in result.out + result.err


def test_a_hero_who_strolls_over_a_crate_is_not_flung_and_neither_is_the_crate(project: Project) -> None:
    scene = f"""
        frames = "2s"
        body = [{FLOOR}, {{ name = "crate", shape = "box", size = [0.3, 0.3], position = [0, 0.165], mass = "mass" }}]
        character = [{{ name = "hero", position = [-0.7, 0.915] }}]
        action = [{{ do = "walk", target = "hero", value = "speed" }}]
        expect = [{{ always = "abs(hero.vx) < speed + 2.5 && hero.y < 1.35 && crate.speed < speed + 3" }}, {{ that = "hero.x > 0" }}]
    """
    passes_everywhere(project, scene, mass=[0.001, 0.09, 8], speed=[1, 5])


def test_a_hero_drops_through_a_lift_that_is_moving(project: Project) -> None:
    scene = """
        frames = "2.5s"
        body = [{ name = "lift", type = "kinematic", shape = "box", size = [4, 0.2], velocity = [0, "speed"], one_way = true }]
        character = [{ name = "hero", position = [0, 1.015] }]
        action = [{ do = "drop_through", target = "hero", at = "0.5s" }]
        expect = [{ that = "hero.y < lift.y - 3" }]
    """
    passes_everywhere(project, scene, speed=[-6, -1, 3])


def test_a_running_hero_drops_through_a_bridge_of_planks_and_lands_on_the_shelf_below(project: Project) -> None:
    scene = """
        frames = "1.2s"
        body = [
          { repeat = 30, type = "static", shape = "box", size = ["1 - gap", 0.2], position = ["i - 5", 4], one_way = true },
          { type = "static", shape = "box", size = [80, 0.1], position = [0, 3.45], one_way = true },
        ]
        character = [{ name = "hero", position = [-4, 5.015] }]
        action = [{ do = "walk", target = "hero", value = "speed" }, { do = "drop_through", target = "hero", at = "0.4s" }]
        expect = [{ that = "hero.grounded && near(hero.y, 4.415, 0.01)" }]
    """
    passes_everywhere(project, scene, speed=[2, 8, 20], gap=[0, 0.1])


def test_a_raft_with_no_drag_neither_stops_bobbing_nor_rises_higher(project: Project) -> None:
    scene = """
        frames = "2s"
        area = [{ shape = "box", position = [0, -5], size = [400, 10], fluid_density = 1000 }]
        body = [{ name = "raft", shape = "box", size = [2, 0.2], density = "density", position = [0, 0.2], can_sleep = false }]
        expect = [{ eventually = "raft.y > 0.19", from = "1.4s" }, { always = "raft.y < 0.205" }]
    """
    passes_everywhere(project, scene, density=[5, 100])


def test_a_one_way_shelf_never_blocks_from_the_side(project: Project) -> None:
    scene = """
        frames = "1s"
        body = [
          { type = "static", shape = "plane", friction = 0 },
          { type = "static", shape = "box", size = [1, 0.01], position = [0.8, "top - 0.005"], one_way = true, friction = 0 },
          { name = "ball", shape = "circle", radius = 0.25, position = [0, 0.256], velocity = ["speed", 0], friction = 0 },
        ]
        expect = [{ always = "near(ball.vx, speed, 0.03 * speed)" }]
    """
    passes_everywhere(project, scene, top=[0.01, 0.025, 0.04], speed=[0.5, 6])


def test_the_length_of_a_pulleys_rope_stays_constant(project: Project) -> None:
    scene = """
        frames = "0.5s"
        body = [{ repeat = 2, name = "w{i}", shape = "box", size = [1, 1], position = ["3 * i", 0] }]
        joint = [{ name = "rope", type = "pulley", a = "w0", b = "w1", ground_a = [0, 5], ground_b = [3, 5], ratio = "ratio" }]
        expect = [{ always = "near(rope.length, 5 + 5 * ratio, 0.01)" }, { that = "abs(w0.y) > 0.1" }]
    """
    passes_everywhere(project, scene, ratio=[0.5, 2])
