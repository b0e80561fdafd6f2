// A ball that bounces in Rapier, and prints its table. Its argument is the ball's restitution.
import { createRequire } from "node:module";

const RAPIER = createRequire(new URL("../../bench/", import.meta.url))("@dimforge/rapier2d-compat");
await RAPIER.init();
const world = new RAPIER.World({ x: 0, y: -10 });
world.createCollider(RAPIER.ColliderDesc.cuboid(10, 0.5).setTranslation(0, -0.5));
const ball = world.createRigidBody(RAPIER.RigidBodyDesc.dynamic().setTranslation(0, 3));
world.createCollider(RAPIER.ColliderDesc.ball(0.5).setRestitution(Number(process.argv[2])), ball);

console.log("frame,body,x,y,vy");
for (let frame = 0; frame <= 120; frame++) {
  console.log([frame, "ball", ball.translation().x, ball.translation().y, ball.linvel().y].join());
  world.step();
}
