import {
  BoxGeometry,
  type BufferGeometry,
  CylinderGeometry,
  Group,
  InstancedMesh,
  Matrix4,
  MeshPhongMaterial,
  Quaternion,
  Vector3,
} from "three";
import type { BodyId, BodyView, Pose, VehicleView, WorldView } from "../../src/index.js";
import { SPOKE, TYRE } from "./colors.js";

/** A wheel of radius and width 1: its tyre, and a bar across it that shows it turning. */
const PARTS: [BufferGeometry, MeshPhongMaterial][] = [
  [new CylinderGeometry(1, 1, 1, 20).rotateZ(Math.PI / 2), new MeshPhongMaterial({ color: TYRE })],
  [new BoxGeometry(1.3, 1.5, 0.35), new MeshPhongMaterial({ color: SPOKE })],
];

function matrixOf({ position, rotation }: Pose, scale = new Vector3(1, 1, 1)): Matrix4 {
  return new Matrix4().compose(new Vector3(...position), new Quaternion(...rotation), scale);
}

/** Draws the wheels of some bodies, where the engine says that they are. */
export class Wheels {
  readonly group = new Group();
  readonly #vehicles: { body: BodyView; vehicle: VehicleView; sizes: Vector3[] }[] = [];
  readonly #meshes: InstancedMesh[];

  constructor(world: WorldView, ids: BodyId[]) {
    for (const body of ids.map((id) => world.body(id))) {
      const sizes = body.wheels.map(({ width, radius }) => new Vector3(width, radius, radius));
      if (sizes.length > 0) this.#vehicles.push({ body, vehicle: world.vehicle(body.id), sizes });
    }
    const count = this.#vehicles.reduce((sum, { sizes }) => sum + sizes.length, 0);
    this.#meshes = count > 0 ? PARTS.map((part) => new InstancedMesh(...part, count)) : [];
    for (const mesh of this.#meshes) {
      mesh.castShadow = true;
      mesh.frustumCulled = false;
      this.group.add(mesh);
    }
  }

  update(poseOf: (body: BodyView) => Pose): void {
    let instance = 0;
    for (const { body, vehicle, sizes } of this.#vehicles) {
      const chassis = matrixOf(poseOf(body));
      for (const [index, { localPose }] of vehicle.wheels.entries()) {
        const matrix = matrixOf(localPose, sizes[index]).premultiply(chassis);
        for (const mesh of this.#meshes) mesh.setMatrixAt(instance, matrix);
        instance++;
      }
    }
    for (const mesh of this.#meshes) mesh.instanceMatrix.needsUpdate = true;
  }

  dispose(): void {
    for (const mesh of this.#meshes) mesh.dispose();
    this.group.removeFromParent();
  }
}
