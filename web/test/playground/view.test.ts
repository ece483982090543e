import assert from "node:assert/strict";
import { test } from "node:test";
import { Box3, InstancedMesh, Vector3 } from "three";
import { GAMES } from "../../playground/games.js";
import { PracticeSession } from "../../playground/sessions/practice.js";
import { Bodies } from "../../playground/view/bodies.js";
import { Marker } from "../../playground/view/marker.js";
import { loadEngine, type Pose } from "../../src/index.js";

const engine = await loadEngine(new URL("../../wasm/playground.wasm", import.meta.url));

test("a parked car keeps its team's colour while it sleeps", () => {
  const { world: pitch } = new PracticeSession(GAMES.football, 1, () => 0, 1);
  const world = engine.loadWorld(pitch.save());
  world.body(world.find("ball") ?? NaN).canSleep = false;
  const bodies = new Bodies(world, false);
  const colors = (tint: boolean) => {
    bodies.update(1, tint);
    const meshes = bodies.group.children.filter((it) => it instanceof InstancedMesh);
    return meshes.flatMap(({ instanceColor }) => [...(instanceColor?.array ?? [])]);
  };
  const car = world.addCar({ name: "car5", position: [5, 0, 5] });
  for (let tick = 0; tick < 300; tick++) world.step();
  assert.ok(world.body(car).isAsleep && colors(false).length > 0);
  assert.deepEqual(colors(true), colors(false));
});

test("a pointer shows the way to a far ball, and not to a near one", () => {
  const at = (x: number, z: number): Pose => ({ position: [x, 0, z], rotation: [0, 0, 0, 1] });
  const marker = new Marker();
  const [, pointer] = marker.group.children;
  assert.ok(pointer);
  marker.update(at(1, 1), at(-29, 41));
  marker.group.updateMatrixWorld();
  const { x, z } = new Box3().setFromObject(pointer, true).getCenter(new Vector3());
  assert.ok(
    pointer.visible && Math.abs(Math.atan2(x - 1, z - 1) - Math.atan2(-3, 4)) < 0.05,
    `it is at ${x}, ${z}`,
  );
  marker.update(at(1, 1), at(2, 2));
  assert.ok(!pointer.visible);
});
