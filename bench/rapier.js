// The pyramid and the joint grid of scenes/ on Rapier, at its default settings. Prints what state.cpp prints.
//   node rapier.js pyramid|joint_grid SIZE FRAMES
import RAPIER from "@dimforge/rapier2d-compat";

/**
 * @param {RAPIER.World} world
 * @param {number} x
 * @param {number} y
 * @param {RAPIER.ColliderDesc} collider
 */
function addBody(world, x, y, collider) {
  const body = world.createRigidBody(RAPIER.RigidBodyDesc.dynamic().setTranslation(x, y).setCanSleep(false));
  world.createCollider(collider.setFriction(0.6), body);
  return body;
}

/** @type {(world: RAPIER.World, size: number) => void} */
function pyramid(world, size) {
  world.createCollider(RAPIER.ColliderDesc.cuboid(size, 0.5).setTranslation(0, -0.5).setFriction(0.6));
  for (let row = 0; row < size; ++row) {
    // Its boxes have no skin to leave room for.
    for (let i = 0; i < size - row; ++i)
      addBody(world, -size / 2 + 1.125 * (i + row / 2), 0.5 + row, RAPIER.ColliderDesc.cuboid(0.5, 0.5));
  }
}

/** @type {(world: RAPIER.World, size: number) => void} */
function jointGrid(world, size) {
  /** @type {(a: RAPIER.RigidBody, b: RAPIER.RigidBody, x: number, y: number) => void} */
  const pin = (a, b, x, y) => {
    const [onA, onB] = [a, b].map((body) => ({ x: x - body.translation().x, y: y - body.translation().y }));
    world.createImpulseJoint(RAPIER.JointData.revolute(onA, onB), a, b, true);
  };
  const meetsNothing = 0x00010000;
  const places = [...Array(size).keys()];
  const knots = places.map((i) =>
    places.map((j) => addBody(world, i, -j, RAPIER.ColliderDesc.ball(0.4).setCollisionGroups(meetsNothing))),
  );
  for (const i of places) for (const j of places.slice(1)) pin(knots[i][j - 1], knots[i][j], i, 0.5 - j);
  for (const i of places.slice(1)) for (const j of places) pin(knots[i - 1][j], knots[i][j], i - 0.5, -j);
  const origin = world.createRigidBody(RAPIER.RigidBodyDesc.fixed());
  const middle = Math.floor(size / 2);
  for (const i of places.slice(middle - 3, middle + 3)) pin(origin, knots[i][0], i, 0);
}

/**
 * @param {number} times
 * @param {() => void} work
 */
function medianMilliseconds(times, work) {
  const samples = Array.from({ length: times }, () => {
    const start = performance.now();
    work();
    return performance.now() - start;
  });
  return samples.sort((a, b) => a - b)[Math.floor(times / 2)];
}

/** @type {Record<string, typeof pyramid>} */
const loads = { pyramid, joint_grid: jointGrid };
const [load, size, frames] = process.argv.slice(2);

await RAPIER.init();
const stage = new RAPIER.World({ x: 0, y: -9.81 });
loads[load](stage, Number(size));
const step = medianMilliseconds(Number(frames), () => stage.step());
let state = stage.takeSnapshot();
const save = medianMilliseconds(21, () => (state = stage.takeSnapshot()));
const restore = medianMilliseconds(21, () => RAPIER.World.restoreSnapshot(state).free());
const figures = { step_ms: step, save_ms: save, restore_ms: restore, bytes: state.length };
console.log(JSON.stringify({ version: RAPIER.version(), ...figures }));
