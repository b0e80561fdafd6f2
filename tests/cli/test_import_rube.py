"""R.U.B.E. scenes, against a loader that uses nothing but Box2D."""

import json
import struct
from typing import Any

import pytest
from conftest import Project
from level_files import Table, bodies, digest, imported, in_place, motion_at, plain_motion_at, polygon, rube, rube_box

GROUND = rube_box(0, -0.5, 40, 1, dynamic=False, name="ground")
ANCHORS = {"anchorA": {"x": 0.5, "y": 0.25}, "anchorB": {"x": -1.5, "y": 0.25}}
MOTOR = {"enableMotor": True, "motorSpeed": 1.5}
JOINTS: dict[str, Table] = {
    "revolute": {"type": "revolute", "refAngle": 0.2, "enableLimit": True, "lowerLimit": -0.5, "upperLimit": 0.3},
    "revolute motor": {"type": "revolute", "maxMotorTorque": 80} | MOTOR,
    "motor switched off": {"type": "revolute", "maxMotorTorque": 80, "motorSpeed": 2, "upperLimit": 0.1},
    "prismatic": {"type": "prismatic", "localAxisA": {"x": 0, "y": 1}, "maxMotorForce": 30} | MOTOR,
    "slanted prismatic": {"type": "prismatic", "localAxisA": {"x": -0.9296463131904602, "y": -0.368453174829483}},
    "distance": {"type": "distance", "length": 0.5, "collideConnected": True},
    "spring": {"type": "distance", "length": 1, "frequency": 2, "dampingRatio": 0.25},
    "rope": {"type": "rope", "maxLength": 1.5},
    "wheel": {"type": "wheel", "localAxisA": {"x": 0, "y": 1}, "springFrequency": 3, "springDampingRatio": 0.5},
    "wheel with no spring": {"type": "wheel", "localAxisA": {"x": 0, "y": 1}, "maxMotorTorque": 5} | MOTOR,
    "weld": {"type": "weld", "refAngle": 0.3},
    "soft weld": {"type": "weld", "frequency": 4, "dampingRatio": 0.5},
    "motor": {"type": "motor", "refAngle": 1, "maxForce": 90, "maxTorque": 9, "correctionFactor": 0.2},
    "friction": {"type": "friction", "maxForce": 6, "maxTorque": 1},
}


def as_floats(values: list[float]) -> bytes:
    return struct.pack(f"{len(values)}f", *(value + 0.0 for value in values))


def assert_same_as_box2d(project: Project, text: str, frame: int) -> None:
    level = project.write("level.json", text)
    names = list(bodies(imported(project, "level.json")))
    ours = motion_at(project, "imported.toml", frame)
    for name, theirs in zip(names, plain_motion_at(level, frame), strict=True):
        assert as_floats(ours[name]) == as_floats(theirs[:6]), f"{name}: {ours[name]} and {theirs}"


@pytest.mark.parametrize("kind", JOINTS)
def test_a_joint_gives_the_same_bits_as_box2d(project: Project, kind: str) -> None:
    pair = [rube_box(0, 6, dynamic=False, angle=0.1), rube_box(2, 6, 2, 0.5)]
    assert_same_as_box2d(project, rube(pair, [{"bodyA": 0, "bodyB": 1} | ANCHORS | JOINTS[kind]]), 90)


def test_a_tower_falls_with_the_same_bits_as_box2d(project: Project) -> None:
    tower = [rube_box(0.07 * i, 0.5 + 1.01 * i, angle=0.01 * i) for i in range(12)]
    shot = rube_box(-9, 3, bullet=True, linearVelocity={"x": 40, "y": 2}, linearDamping=0.1, gravityScale=0.5)
    assert_same_as_box2d(project, rube([GROUND, *tower, shot], stepsPerSecond=120, velocityIterations=5), 300)


def test_inertia_is_given_about_the_origin(project: Project) -> None:
    lopsided = rube_box(0, 2, name="die") | {"massData-mass": 2, "massData-center": {"x": 0.25, "y": 0}, "massData-I": 0.625}
    assert_same_as_box2d(project, rube([GROUND, lopsided | {"angle": 0.5}]), 120)
    die = bodies(imported(project, "level.json"))["die"]
    assert (die["mass"], die["center_of_mass"], die["inertia"]) == (2, [0.25, 0], 0.5)


def test_a_spinning_body_starts_with_the_velocity_that_a_loader_gives_it(project: Project) -> None:
    top = rube_box(0, 2, name="top", angularVelocity=2) | {"massData-center": {"x": 0.25, "y": 0}}
    level = project.write("level.json", rube([top]))
    assert motion_at(project, in_place(project, level), 0)["top"] == plain_motion_at(level, 0)[0][:6] == [0, 2, 0, 0, 0.5, 2]


def test_missing_values_are_zero_or_false(project: Project) -> None:
    ball = {"name": "ball", "type": 2, "position": 0, "fixture": [{"circle": {"center": 0, "radius": 1}}]}
    project.write("level.json", json.dumps({"body": [ball]}))
    assert imported(project, "level.json") == {
        "world": {"gravity": [0, 0]},
        "solver": {"warm_starting": False, "continuous": False, "sleep": False},
        "body": [
            {"name": "ball", "mass": 1, "center_of_mass": [0, 0], "fixed_rotation": True, "awake": False}
            | {"shape": "circle", "radius": 1, "density": 0, "friction": 0}
        ],
    }


def test_hex_floats_read_as_plain_ones(project: Project) -> None:
    def in_hex(text: str) -> str:
        return struct.pack(">f", float(text)).hex().upper()

    text = rube([GROUND, rube_box(0.1, 2.3, angle=0.7)])
    project.write("plain.json", text)
    project.write("hex.json", json.dumps(json.loads(text, parse_float=in_hex)))
    scene = imported(project, "hex.json")
    assert scene == imported(project, "plain.json")
    assert scene["body"][1]["position"] == [0.1, 2.3]


def test_filters_sensors_and_chains(project: Project) -> None:
    fixtures = [
        {"chain": polygon((0, 0), (4, 0), (4, 4), (0, 0)), "friction": 0.6, "density": 1, "filter-groupIndex": -2},
        {"chain": polygon((5, 0), (6, 0), (7, 1)), "friction": 0.6, "density": 1, "filter-maskBits": -2},
        {"circle": {"radius": 2}, "friction": 0.6, "density": 1, "name": "goal", "sensor": True, "filter-categoryBits": 4},
    ]
    project.write("level.json", rube([{"fixture": fixtures}]))
    assert imported(project, "level.json")["body"][0]["collider"] == [
        {"shape": "polyline", "points": [[0, 0], [4, 0], [4, 4]], "loop": True, "group": -2},
        {"shape": "polyline", "points": [[5, 0], [6, 0], [7, 1]], "mask": 0xFFFE},
        {"name": "goal", "shape": "circle", "radius": 2, "category": 4, "sensor": True},
    ]


def test_names_are_unique_and_outlast_new_bodies(project: Project) -> None:
    def places(body_list: list[Table]) -> dict[str, Any]:
        project.write("level.json", rube(body_list))
        return {name: body["position"] for name, body in bodies(imported(project, "level.json")).items()}

    old = [rube_box(2 * i, 1, name=name) for i, name in enumerate(["crate", "crate", "", "", "door", "world", "a{b}*"])]
    before = places(old)
    after = places([rube_box(0, 9, name="crate"), rube_box(2, 9), *old])
    assert len(before) == 7 and before["door"] == [8, 1]
    assert before.items() <= after.items()
    assert "a{b}_" in motion_at(project, "imported.toml", 1)


def point(x: float, y: float) -> dict[str, float]:
    return {"x": x, "y": y}


@pytest.mark.parametrize("units", [1, 32])
def test_gears_pulleys_and_mouse_joints_move_as_in_box2d(project: Project, units: int) -> None:
    joints = [
        {"type": "gear", "bodyA": 1, "bodyB": 2, "joint1": 1, "joint2": 2, "ratio": -2},
        {"type": "revolute", "bodyA": 0, "bodyB": 1, "anchorA": point(0, 20)},
        {"type": "prismatic", "bodyA": 0, "bodyB": 2, "anchorA": point(3, 20), "localAxisA": point(0, 1)},
        {"type": "pulley", "bodyA": 3, "bodyB": 4, "groundAnchorA": point(6, 30), "groundAnchorB": point(9, 30)}
        | {"lengthA": 10, "lengthB": 10, "ratio": 2},
        {"type": "mouse", "bodyA": 0, "bodyB": 5, "anchorB": point(12.25, 20), "target": point(14, 21)}
        | {"maxForce": 50, "frequency": 3, "dampingRatio": 0.5},
    ]
    level = project.write("level.json", rube([rube_box(0, 0, dynamic=False), *(rube_box(3 * i, 20) for i in range(5))], joints))
    imported(project, level, "--units-per-meter", str(units))
    for ours, theirs in zip(motion_at(project, "imported.toml", 60).values(), plain_motion_at(level, 60), strict=True):
        assert [ours[0] / units, ours[1] / units, ours[2]] == pytest.approx(theirs[:3], rel=1e-7, abs=1e-7)


def test_a_gear_that_box2d_could_not_build_is_left_out(project: Project) -> None:
    joints = [{"type": "weld", "bodyA": 0, "bodyB": 1}, {"type": "gear", "name": "g", "bodyA": 0, "bodyB": 1, "joint1": 0, "joint2": 0}]
    project.write("level.json", rube([GROUND, rube_box(0, 2)], joints))
    assert "the gear `g` is left out" in project.run("import", "level.json", "-o", "out.toml").err


def test_chains_can_be_one_sided(project: Project) -> None:
    chain = polygon((-4, 0), (4, 0)) | {"hasPrevVertex": True, "prevVertex": point(-5, 1)}
    floor = rube_box(0, 0, dynamic=False, fixture=[{"chain": chain}])
    level = project.write("level.json", rube([floor, rube_box(0, 2, name="box")]))
    assert imported(project, level, "--one-sided-chains")["body"][0]["before"] == [-5, 1]
    assert motion_at(project, in_place(project, level), 90)["box"][1] > 0
    assert motion_at(project, in_place(project, level, "one_sided_chains = true"), 90)["box"][1] < -5


def test_a_chain_on_a_dynamic_body_still_collides(project: Project) -> None:
    bowl = rube_box(0, 2, name="bowl", fixture=[{"chain": polygon((-2, 1), (-1, 0), (1, 0), (2, 1))}])
    project.write("level.json", rube([GROUND, bowl]))
    assert "bars 2 cm thick" in project.run("import", "level.json", "-o", "new/out.toml").err
    assert motion_at(project, "new/out.toml", 120)["bowl"][1] == pytest.approx(0.025, abs=0.01)


def test_other_units_scale_the_motion(project: Project) -> None:
    joint = {"bodyA": 0, "bodyB": 1} | JOINTS["revolute motor"] | ANCHORS
    project.write("level.json", rube([rube_box(0, 6, dynamic=False), rube_box(2, 6, name="arm")], [joint]))
    imported(project, "level.json", "--units-per-meter", "32")
    project.write("pixels.toml", '[world]\nunits_per_meter = 32\n[[level]]\nfile = "level.json"\n')
    assert digest(project, "pixels.toml") == digest(project, "imported.toml")
    x, y, angle, *_ = motion_at(project, "imported.toml", 60)["arm"]
    assert [x / 32, y / 32, angle] == pytest.approx(motion_at(project, in_place(project, "level.json"), 60)["arm"][:3], abs=1e-4)


def test_importing_and_reading_in_place_give_one_digest(project: Project) -> None:
    project.write("level.json", rube([GROUND, rube_box(0, 2, angle=0.4), rube_box(0.3, 4)], stepsPerSecond=30))
    imported(project, "level.json")
    assert digest(project, "imported.toml") == digest(project, in_place(project, "level.json"))


def test_a_golden_names_the_body_that_was_edited(project: Project) -> None:
    project.write("level.json", rube([GROUND, rube_box(0, 2, name="crate")]))
    scene = in_place(project, "level.json")
    project.run("test", scene, "--update")
    project.write("level.json", rube([GROUND, rube_box(0, 3, name="crate")]))
    assert "body.crate.position" in project.run("test", scene, code=1).out
