"""`restep shrink`."""

import random
import tomllib

import pytest
from conftest import BALL, SANITIZED, Project


def vase_scene(seed: int, clutter: int) -> str:
    """One piece of clutter, which the seed chooses, flies out of its row and knocks a vase off a shelf."""
    draw = random.Random(seed)
    return f"""frames = 240
seed = {seed}
body = [
  {{ name = "ground", type = "static", shape = "box", size = [200, 1], position = [0, -0.5] }},
  {{ name = "junk", repeat = {clutter}, shape = "circle", radius = "random(0.2, 0.3)", density = 9, position = ["-3 - i", "random(1, 2)"] }},
  {{ name = "shelf", type = "static", shape = "box", size = [0.6, 0.2], position = [0, 3] }},
  {{ name = "vase", shape = "box", size = [0.3, 0.9], position = [0, 3.56] }},
]
action = [
  {{ at = {draw.randint(1, 50)}, do = "impulse", target = "junk*", value = [0, 1] }},
  {{ at = 60, do = "set", target = "junk_{seed % clutter}", values = {{ position = [-1, 3.7], velocity = [{draw.uniform(6, 9)}, 0] }} }},
]
expect = [{{ name = "the vase never hits the ground", event = "contact_begin", a = "vase", b = "ground", count = 0 }}, {{ always = "shelf.y > 0" }}]
"""


@pytest.mark.parametrize("seed", range(2 if SANITIZED else 5))
def test_a_shrunk_scene_loads_and_fails_in_the_same_way(project: Project, seed: int) -> None:
    project.write("big.toml", vase_scene(seed, clutter=5 + 3 * seed))
    report = project.run("shrink", "big.toml", "-o", "small.toml", "--json", "-").json()
    assert report["after"]["bodies"] <= 4
    small = tomllib.loads(project.read("small.toml"))
    assert {"vase", "ground"} <= {body["name"] for body in small["body"]} <= {"vase", "ground", "shelf", f"junk_{seed}"}
    assert "the vase never hits the ground" in project.run("run", "small.toml", code=1).err


def test_the_result_is_the_same_on_one_core_and_two(project: Project) -> None:
    project.write("big.toml", vase_scene(1, clutter=20))
    assert project.run("shrink", "big.toml", "-j", 1).out == project.run("shrink", "big.toml", "-j", 2).out


def test_keep_keeps(project: Project) -> None:
    project.write("big.toml", vase_scene(1, clutter=5))
    assert '"junk_3"' in project.run("shrink", "big.toml", "--keep", "junk_3").out


def test_a_character_keeps_its_size(project: Project) -> None:
    project.write(
        "big.toml",
        """frames = 60
character = [{ name = "hero", radius = 0.3, length = 0.9, mass = 50 }]
expect = [{ always = "hero.y > -1" }]
""",
    )
    (hero,) = tomllib.loads(project.run("shrink", "big.toml").out)["character"]
    assert (hero["radius"], hero["length"], "mass" in hero) == (0.3, 0.9, False)


def test_a_timeout_writes_the_best_so_far(project: Project) -> None:
    project.write("big.toml", vase_scene(1, clutter=60))
    assert "it was stopped" in project.run("shrink", "big.toml", "-o", "small.toml", "--timeout", 0.001).out
    assert "junk" in project.read("small.toml")
    project.run("run", "small.toml", code=1)


def test_a_scene_that_passes_is_refused(project: Project) -> None:
    project.write("ball.toml", BALL)
    assert "doesn't fail" in project.run("shrink", "ball.toml", code=2).err
