import assert from "node:assert/strict";

import * as B from "@babylonjs/core";

import type { SamestepPlugin } from "../../src/babylon/index.js";
import { at, both, DYNAMIC, near, ours, STATIC, type Stage, turn, v } from "./stage.js";

const Type = B.PhysicsShapeType;
const solids: [B.PhysicsShapeType, (scene: B.Scene) => B.Mesh, number][] = [
  [Type.SPHERE, (scene) => B.CreateSphere("", { diameter: 1 }, scene), 0.5],
  [Type.BOX, (scene) => B.CreateBox("", { height: 0.6 }, scene), 0.3],
  [Type.CAPSULE, (scene) => B.CreateCapsule("", { radius: 0.25, height: 2 }, scene), 1],
  [Type.CYLINDER, (scene) => B.CreateCylinder("", { diameter: 1, height: 0.8 }, scene), 0.4],
  [Type.CONVEX_HULL, (scene) => B.CreateCylinder("", { diameterTop: 0, height: 1 }, scene), 0.5],
  [Type.MESH, (scene) => B.CreateBox("", { height: 0.4 }, scene), 0.2],
];

for (const [type, create, height] of solids) {
  both(`a ${Type[type]} aggregate comes to rest on a ground of no thickness`, (stage) => {
    const { scene } = stage;
    new B.PhysicsAggregate(B.CreateGround("", { width: 9, height: 9 }, scene), Type.BOX);
    const mesh = create(scene);
    mesh.scaling.setAll(2);
    mesh.position.y = 2 * height + 0.3;
    const { shape } = new B.PhysicsAggregate(mesh, type, { mass: 1, restitution: 0 });
    stage.run(0.7);
    near(mesh.position, v(0, 2 * height), 0.02);
    assert.equal(shape.type, type);
  });
}

both("a moving concave mesh keeps its hole", (stage) => {
  stage.floor();
  stage.body(STATIC, v(0, 0.5), stage.box(v(0.3, 1, 0.3)));
  const ring = B.CreateTorus("", { diameter: 2, thickness: 0.4, tessellation: 8 }, stage.scene);
  ring.position.y = 1.5;
  new B.PhysicsAggregate(ring, Type.MESH, { mass: 1, restitution: 0 });
  stage.run(1.5);
  near(ring.position, v(0, 0.2), 0.03);
});

/** A cup 1 m high and wide, with its origin under it, and a wall and base of 5 cm. */
function cup(scene: B.Scene): B.Mesh {
  const shape = [v(), v(0.5), v(0.5, 1), v(0.45, 1), v(0.45, 0.05), v(0, 0.05)];
  return B.CreateLathe("", { shape, tessellation: 96 }, scene);
}

ours("a moving cup is a few hulls, and holds a ball as it is carried off", (stage) => {
  stage.floor();
  const mesh = cup(stage.scene);
  const { body } = new B.PhysicsAggregate(mesh, Type.MESH, { mass: 20, restitution: 0 });
  const ball = stage.body(DYNAMIC, v(0.1, 1.5), stage.ball(0.2));
  const { world } = stage.plugin;
  const counts = world.bodyIds().map((id) => world.body(id).colliders.length);
  assert.ok(Math.max(...counts) > 4 && Math.max(...counts) <= 32, counts.join());
  stage.run(1.5);
  near(at(ball).y, 0.25, 0.02);
  stage.plugin.onTickObservable.add(() => body.setLinearVelocity(v(1)));
  stage.run(3);
  assert.ok(mesh.position.x > 2);
  near(at(ball), mesh.position.add(v(0, 0.25)), 0.27);
});

ours("the hulls of a moving mesh start one collision between them", (stage) => {
  stage.floor();
  const mesh = cup(stage.scene);
  mesh.position.y = 0.05;
  const { body } = new B.PhysicsAggregate(mesh, Type.MESH, { mass: 1, restitution: 0 });
  const types: B.PhysicsEventType[] = [];
  body.setCollisionCallbackEnabled(true);
  body.getCollisionObservable().add(({ type }) => types.push(type));
  stage.run(0.5);
  assert.equal(types.filter((type) => type === B.PhysicsEventType.COLLISION_STARTED).length, 1);
});

both("a static mesh is hollow, scaled and includes its children", (stage) => {
  const ring = B.CreateTorus("", { diameter: 2, thickness: 0.4 }, stage.scene);
  ring.scaling.setAll(2);
  const child = B.CreateBox("", {}, stage.scene);
  child.parent = ring;
  child.position.x = 4;
  const parameters = { mesh: ring, includeChildMeshes: true };
  stage.body(STATIC, ring, new B.PhysicsShape({ type: Type.MESH, parameters }, stage.scene));
  stage.frames(1);
  assert.ok(!stage.probe(0, 0).hasHit);
  near(stage.probe(2, 0.01).hitPoint.y, 0.4, 0.02);
  near(stage.probe(8.1, 0.2).hitPoint.y, 1, 0.01);
});

both("shapes lie where their parameters put them", (stage) => {
  const { scene } = stage;
  stage.body(STATIC, v(), new B.PhysicsShapeSphere(v(0, 2), 0.5, scene));
  stage.body(STATIC, v(10), new B.PhysicsShapeCapsule(v(-1, 1), v(2, 1), 0.25, scene));
  stage.body(STATIC, v(20), new B.PhysicsShapeCylinder(v(0, 3), v(0, 1), 0.5, scene));
  stage.body(
    STATIC,
    v(30),
    new B.PhysicsShapeBox(v(1), turn(v(1), Math.PI / 2), v(1, 2, 6), scene),
  );
  stage.body(STATIC, v(40), new B.PhysicsShapeCapsule(v(0, 1), v(0, 1), 0.5, scene));
  stage.frames(1);
  const tops = [
    [0, 2.5],
    [11.9, 1.25],
    [20.3, 3],
    [31.4, 3],
    [40, 1.5],
  ] as const;
  for (const [x, top] of tops) near(stage.probe(x, 0).hitPoint.y, top, 0.005);
});

both("a flat hull holds a body up", (stage) => {
  const ground = B.CreateGround("", { width: 9, height: 9 }, stage.scene);
  new B.PhysicsAggregate(ground, Type.CONVEX_HULL, { mass: 0, restitution: 0 });
  const crate = stage.body(DYNAMIC, v(0, 2));
  stage.run(1.5);
  near(at(crate).y, 0.5, 0.02);
});

both("a height field's rows run along x, from +z to -z", (stage) => {
  const heights = Float32Array.of(0, 1, 2, 3, 9, 5, 6, 7, 8);
  stage.body(STATIC, v(), new B.PhysicsShapeHeightField(4, 8, 3, 3, heights, stage.scene));
  stage.frames(1);
  const samples = [
    [-1.99, 3.99, 0],
    [1.99, 3.99, 2],
    [-1.99, -3.99, 6],
    [-1, 2, 4.5],
  ] as const;
  for (const [x, z, height] of samples) near(stage.probe(x, z).hitPoint.y, height, 0.05);
});

ours("a height field need not be square", (stage) => {
  const heights = Float32Array.of(0, 1, 2, 3, 4, 5);
  stage.body(STATIC, v(), new B.PhysicsShapeHeightField(4, 8, 3, 2, heights, stage.scene));
  near(stage.probe(1, 2).hitPoint.y, 1.5 + 0.75, 1e-4);
});

both("a ground mesh's hills are where they are drawn", (stage) => {
  const ground = B.CreateGround("", { width: 8, height: 8, subdivisions: 4 }, stage.scene);
  const positions = Array.from(ground.getVerticesData("position") ?? []);
  for (let i = 0; i < positions.length; i += 3) {
    positions[i + 1] = 0.5 * ((positions[i] ?? 0) + 4) + 0.25 * ((positions[i + 2] ?? 0) + 4);
  }
  ground.setVerticesData("position", positions);
  stage.body(STATIC, ground, new B.PhysicsShapeGroundMesh(ground, stage.scene));
  stage.frames(1);
  near(stage.probe(1, -3).hitPoint.y, 2.75, 0.01);
});

function shapeTypes({ plugin: { world } }: Stage<SamestepPlugin>): string[] {
  return world
    .bodyIds()
    .flatMap((id) => world.body(id).colliders.map((it) => it.shape.geometry.type));
}

for (const [nudge, type] of [
  [0, "heightField"],
  [0.3, "mesh"],
] as const) {
  ours(`a ground with a vertex ${nudge} m off its grid is a ${type} of its triangles`, (stage) => {
    const size = { width: 9, height: 7, subdivisionsX: 5, subdivisionsY: 3 };
    const ground = B.CreateGround("", size, stage.scene);
    const positions = Array.from(ground.getVerticesData("position") ?? [], (value, index) =>
      index % 3 === 1 ? (index * index) % 5 : value + (index === 21 ? nudge : 0),
    );
    ground.setVerticesData("position", positions);
    ground.scaling.set(2, 0.5, 1);
    stage.body(STATIC, ground, new B.PhysicsShapeGroundMesh(ground, stage.scene));
    assert.deepEqual(shapeTypes(stage), [type]);
    for (let ray = 0; ray < 40; ray++) {
      const [x, z] = [0.43 * ray - 8.6, ((ray * 1.7) % 6.6) - 3.25];
      const picked = new B.Ray(v(x, 50, z), v(0, -1)).intersectsMesh(ground);
      const hit = stage.probe(x, z);
      near(hit.hitPoint, picked.pickedPoint ?? v(NaN), 1e-4);
      assert.equal(hit.triangleIndex, picked.faceId);
    }
  });
}

ours("a height field stays one when a container scales it, and can be dynamic", (stage) => {
  const field = new B.PhysicsShapeHeightField(
    4,
    8,
    3,
    2,
    Float32Array.of(0, 1, 2, 3, 4, 5),
    stage.scene,
  );
  const container = new B.PhysicsShapeContainer(stage.scene);
  container.addChild(field, v(), undefined, v(2, 3, 0.5));
  const body = stage.body(STATIC, v(), container);
  assert.deepEqual(shapeTypes(stage), ["heightField"]);
  near(stage.probe(2, 1).hitPoint.y, 3 * 2.25, 1e-4);
  body.setMotionType(DYNAMIC);
  assert.deepEqual(new Set(shapeTypes(stage)), new Set(["hull"]));
  near(stage.probe(2, 1).hitPoint.y, 3 * 2.25, 0.5);
});

function dumbbell(stage: Stage): B.PhysicsShape {
  const container = new B.PhysicsShapeContainer(stage.scene);
  container.addChild(stage.box(), v(-2));
  container.addChild(stage.box(), v(2));
  return container;
}

both("a container weighs and collides as its children do", (stage) => {
  stage.floor();
  const shape = dumbbell(stage);
  const body = stage.body(DYNAMIC, v(0, 1), shape);
  stage.run(1);
  near(at(body), v(0, 0.5), 0.01);
  near(body.computeMassProperties().mass, 2000, 1);
  assert.equal(shape.getNumChildren(), 2);
  assert.ok(stage.probe(2, 0).body === body && stage.probe(0, 0).body !== body);
});

both("a container's children are nested, turned and scaled", (stage) => {
  const outer = new B.PhysicsShapeContainer(stage.scene);
  outer.addChild(dumbbell(stage), v(0, 1), turn(v(0, 1), Math.PI / 2), v(2, 2, 2));
  outer.addChild(stage.box(), v(10), undefined, v(1, 4, 1));
  const [root, child] = [stage.node(), stage.node(v(20, 3))];
  outer.addChildFromParent(root, stage.ball(), child);
  stage.body(STATIC, root, outer);
  stage.frames(1);
  near(stage.probe(0, 4.5).hitPoint.y, 2, 0.01);
  near(stage.probe(10, 0).hitPoint.y, 2, 0.05);
  near(stage.probe(20, 0).hitPoint.y, 3.5, 0.01);
});

ours("editing a container changes the bodies that have it", (stage) => {
  const shape = dumbbell(stage);
  const body = stage.body(DYNAMIC, v(), shape);
  shape.removeChild(0);
  assert.deepEqual([stage.probe(-2, 0).hasHit, stage.probe(2, 0).hasHit], [false, true]);
  near(body.getMassProperties().centerOfMass, v(2), 1e-6);
  const ball = stage.ball();
  shape.addChild(ball, v(5));
  assert.equal(stage.probe(5, 0).shape, ball);
});

both("a body keeps a shape that has been disposed", (stage) => {
  stage.floor().shape?.dispose();
  const crate = stage.body(DYNAMIC, v(0, 1));
  stage.run(1);
  near(at(crate).y, 0.5, 0.01);
});

both("a body takes another shape", (stage) => {
  stage.floor();
  const body = stage.body(DYNAMIC, v(0, 1), dumbbell(stage));
  body.shape = stage.ball(0.2);
  stage.run(1);
  near(at(body).y, 0.2, 0.01);
});

both("bounds and debug geometry enclose the shape", (stage) => {
  const body = stage.body(STATIC, v(0, 5), dumbbell(stage));
  near(body.shape?.getBoundingBox().maximum, v(2.5, 0.5, 0.5), 0.02);
  near(body.getBoundingBox().minimumWorld, v(-2.5, 4.5, -0.5), 0.02);
  const { positions, indices } = body.getGeometry() as Record<string, Float32Array | undefined>;
  near(Math.max(...(positions ?? [])), 2.5, 0.02);
  assert.equal(Math.max(...(indices ?? [])) + 1, (positions?.length ?? 0) / 3);
});

ours("a container weighs and collides the same, filled before or after it is attached", (stage) => {
  const [early, late] = [false, true].map((isAttached) => {
    const [container, child] = [new B.PhysicsShapeContainer(stage.scene), stage.box()];
    const attached = isAttached ? stage.body(DYNAMIC, v(0, 0, 5), container) : undefined;
    for (const x of [0, 2, 7]) container.addChild(child, v(x, x));
    const body = attached ?? stage.body(DYNAMIC, v(), container);
    const { massProperties } = stage.plugin.world.body(stage.plugin.idOf(body));
    const { z } = body.transformNode.position;
    assert.ok(stage.probe(7, z).shape === child);
    child.isTrigger = true;
    assert.ok(!stage.probe(7, z).hasHit);
    return massProperties;
  });
  assert.deepEqual(late, early);
});
