import * as B from "@babylonjs/core";

import { seeded } from "./scenes.js";

/** Builds a scene, and gives the work to time. */
export type Case = (scene: B.Scene, physics: B.PhysicsEngineV2) => () => void;

const { STATIC, DYNAMIC } = B.PhysicsMotionType;
const { BOX, MESH } = B.PhysicsShapeType;
const v = (x = 0, y = 0, z = 0) => new B.Vector3(x, y, z);

function box(scene: B.Scene, extents = v(1, 1, 1)): B.PhysicsShape {
  return new B.PhysicsShapeBox(v(), B.Quaternion.Identity(), extents, scene);
}

function body(scene: B.Scene, type: B.PhysicsMotionType, at: B.Vector3, shape: B.PhysicsShape) {
  const node = new B.TransformNode("", scene);
  node.position = at;
  return Object.assign(new B.PhysicsBody(node, type, false, scene), { shape });
}

function floor(scene: B.Scene): void {
  body(scene, STATIC, v(0, -0.5), box(scene, v(400, 1, 400)));
}

/** On a floor, 2 m apart. */
const spot = (index: number) => v(2 * (index % 70) - 70, 0.5, 2 * Math.floor(index / 70) - 70);

function field(scene: B.Scene, type: B.PhysicsMotionType): void {
  const shape = box(scene);
  floor(scene);
  for (let index = 0; index < 5000; index++) body(scene, type, spot(index), shape);
}

/** The physics of some frames at 60 fps, without Babylon's drawing. */
function frames(physics: B.PhysicsEngineV2, count: number): void {
  for (let frame = 0; frame < count; frame++) physics._step(1 / 60);
}

function atRest(type: B.PhysicsMotionType): Case {
  return (scene, physics) => {
    field(scene, type);
    frames(physics, 150);
    return () => frames(physics, 200);
  };
}

function rays(queryOf: (physics: B.PhysicsEngineV2) => B.IRaycastQuery | undefined): Case {
  return (scene, physics) => {
    field(scene, STATIC);
    frames(physics, 1);
    const [random, result, query] = [seeded(7), new B.PhysicsRaycastResult(), queryOf(physics)];
    const ends = Array.from({ length: 20_000 }, () => {
      const from = v(60 * random(), 20, 60 * random());
      return [from, from.add(v(20 * random(), -30, 20 * random()))] as const;
    });
    return () => {
      for (const [from, to] of ends) physics.raycastToRef(from, to, result, query);
    };
  };
}

function tori(thicknessOf: (index: number) => number, count: number): Case {
  return (scene, physics) => {
    floor(scene);
    const meshes = Array.from({ length: 6 }, (_, index) => {
      const mesh = B.CreateTorus("", { diameter: 2, thickness: thicknessOf(index) }, scene);
      mesh.position.set(0.3 * index, 1 + index, 0.2 * (index % 2));
      return mesh;
    });
    return () => {
      for (const mesh of meshes) new B.PhysicsAggregate(mesh, MESH, { mass: 1 });
      frames(physics, count);
    };
  };
}

function aggregates(sizeOf: (index: number) => number): Case {
  return (scene, physics) => {
    const meshes = Array.from({ length: 2000 }, (_, index) =>
      Object.assign(B.CreateBox("", { size: sizeOf(index) }, scene), { position: spot(index) }),
    );
    return () => {
      for (const mesh of meshes) new B.PhysicsAggregate(mesh, BOX, { mass: 1 });
      frames(physics, 1);
    };
  };
}

export const cases: Record<string, Case> = {
  "static bodies": atRest(STATIC),
  "sleeping bodies": atRest(DYNAMIC),
  rays: rays(() => undefined),
  "filtered rays": rays((physics) => ({ collideWith: 1, ignoreBody: physics.getBodies()[1] })),
  aggregates: aggregates(() => 1),
  "unlike aggregates": aggregates((index) => 1 + index / 4000),

  "static meshes"(scene, physics) {
    const meshes = Array.from({ length: 200 }, (_, index) =>
      Object.assign(B.CreateTorus("", { diameter: 1 + index / 400 }, scene), {
        position: spot(index),
      }),
    );
    return () => {
      for (const mesh of meshes) new B.PhysicsAggregate(mesh, MESH, { mass: 0 });
      frames(physics, 1);
    };
  },

  addChild(scene, physics) {
    const [container, child] = [new B.PhysicsShapeContainer(scene), box(scene)];
    body(scene, DYNAMIC, v(), container);
    return () => {
      for (let index = 0; index < 500; index++) container.addChild(child, spot(index));
      frames(physics, 1);
    };
  },

  tori: tori(() => 0.5, 300),
  "tori, first frame": tori(() => 0.5, 1),
  "unlike tori": tori((index) => 0.5 + index / 100, 300),
};
