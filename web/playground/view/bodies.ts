import {
  Box3,
  type BufferGeometry,
  Color,
  Group,
  InstancedMesh,
  Matrix4,
  type MeshPhongMaterial,
  Quaternion,
  Vector3,
} from "three";
import {
  type BodyId,
  type BodyView,
  bodyIndex,
  POSE_STRIDE,
  type Pose,
  PoseState,
  type ShapeDef,
  type Vec3,
  type WorldView,
} from "../../src/index.js";
import { ASLEEP, colliderColor, isPlayer, SEE_THROUGH } from "./colors.js";
import { buildGeometry, geometryKey } from "./geometry.js";
import { type Finish, material } from "./materials.js";
import { isPitch, pitchLook } from "./pitch.js";
import { Wheels } from "./wheels.js";

/** Above this many bodies, round shapes are coarser and names are not watched. */
const CROWD = 200;
const UNIT = new Vector3(1, 1, 1);
const SLEEP_TINT = new Color(ASLEEP);

/** One collider, as it is drawn. */
interface Part {
  key: string;
  row: number;
  local: Matrix4;
  awake: Color;
  asleep: Color;
  finish: Finish;
  isPlane: boolean;
}

/** Draws a world's colliders, with one instanced mesh for each distinct shape, and its wheels. */
export class Bodies {
  readonly group = new Group();
  readonly #geometries = new Map<string, BufferGeometry>();
  readonly #isPitch: boolean;
  #parts = new Map<string, Part[]>();
  #batches: { mesh: InstancedMesh<BufferGeometry, MeshPhongMaterial>; parts: Part[] }[] = [];
  #wheels: Wheels | undefined;
  #roster = "";
  #revision = 0;
  #poses: Float32Array | undefined;

  /** @param isCheckered Whether planes and height fields are, which shows motion over them. */
  constructor(
    private readonly world: WorldView,
    private readonly isCheckered: boolean,
  ) {
    this.#isPitch = isPitch(world);
  }

  update(alpha: number, tint: boolean, revision = 0): void {
    if (revision !== this.#revision) {
      [this.#revision, this.#roster] = [revision, ""];
      this.#parts.clear();
    }
    this.#followRoster();
    const poses = (this.#poses = this.world.poses(alpha, this.#poses));
    this.#wheels?.update((body) => this.poseOf(body));
    const [position, rotation, matrix] = [new Vector3(), new Quaternion(), new Matrix4()];
    for (const { mesh, parts } of this.#batches) {
      parts.forEach(({ row, local, awake, asleep }, instance) => {
        matrix.compose(position.fromArray(poses, row), rotation.fromArray(poses, row + 3), UNIT);
        mesh.setMatrixAt(instance, matrix.multiply(local));
        mesh.setColorAt(instance, tint && poses[row + 7] === PoseState.Asleep ? asleep : awake);
      });
      mesh.instanceMatrix.needsUpdate = true;
      if (mesh.instanceColor) mesh.instanceColor.needsUpdate = true;
    }
  }

  /** Where a body was last drawn. In a match that glides over corrections, unlike its own pose. */
  poseOf({ id }: BodyView): Pose {
    const at = (offset: number) => this.#poses?.[bodyIndex(id) * POSE_STRIDE + offset] ?? 0;
    return { position: [at(0), at(1), at(2)], rotation: [at(3), at(4), at(5), at(6)] };
  }

  /** The box around what moves and the ground it may fall to, or around everything finite if nothing does. */
  bounds(): Box3 {
    const [moving, all, box, matrix] = [new Box3(), new Box3(), new Box3(), new Matrix4()];
    let ground = Infinity;
    for (const { mesh, parts } of this.#batches) {
      mesh.geometry.computeBoundingBox();
      parts.forEach(({ row, isPlane }, instance) => {
        mesh.getMatrixAt(instance, matrix);
        if (isPlane) ground = Math.min(ground, new Vector3().setFromMatrixPosition(matrix).y);
        if (isPlane || !mesh.geometry.boundingBox) return;
        all.union(box.copy(mesh.geometry.boundingBox).applyMatrix4(matrix));
        if (this.#poses?.[row + 7] !== PoseState.Fixed) moving.union(box);
        else ground = Math.min(ground, box.max.y);
      });
    }
    if (moving.isEmpty()) return all;
    moving.min.y = Math.min(moving.min.y, ground);
    return moving;
  }

  dispose(): void {
    this.#clearBatches();
    for (const geometry of this.#geometries.values()) geometry.dispose();
    this.group.removeFromParent();
  }

  /** Batches anew when bodies come or go. After a rollback an id may name another, hence names. */
  #followRoster(): void {
    const ids = this.world.bodyIds();
    const isCrowded = ids.length > CROWD;
    const label = (id: BodyId) => (isCrowded ? String(id) : `${id} ${this.world.body(id).name}`);
    const roster = (isCrowded ? ids : ids.map(label)).join();
    if (roster === this.#roster) return;
    this.#roster = roster;
    const parts = (id: BodyId) =>
      this.#parts.get(label(id)) ?? this.#readParts(this.world.body(id), isCrowded);
    this.#parts = new Map(ids.map((id) => [label(id), parts(id)]));
    this.#batch();
    this.#wheels = new Wheels(this.world, ids);
    this.group.add(this.#wheels.group);
  }

  #readParts(body: BodyView, isCrowded: boolean): Part[] {
    const look = this.#isPitch ? pitchLook(body) : undefined;
    return body.colliders.map(({ shape, position, rotation, sensor }) => {
      const def = shape.geometry;
      const isGlass =
        look?.isGlass ??
        (sensor || body.name === SEE_THROUGH || (isTallWall(def) && body.kind === "fixed"));
      const isGround = this.isCheckered && (def.type === "plane" || def.type === "heightField");
      const finish = isGlass ? "glass" : isGround ? "checkered" : "plain";
      const key = `${geometryKey(def)} ${finish}`;
      if (!this.#geometries.has(key))
        this.#geometries.set(key, buildGeometry(shape, def, isCrowded));
      shape.dispose();
      const local = new Matrix4().compose(
        new Vector3(...position),
        new Quaternion(...rotation),
        UNIT,
      );
      const awake = new Color(look?.color ?? colliderColor(body, sensor));
      const asleep = isPlayer(body, this.#isPitch) ? awake : awake.clone().lerp(SLEEP_TINT, 0.97);
      const row = bodyIndex(body.id) * POSE_STRIDE;
      return { key, row, local, awake, asleep, finish, isPlane: def.type === "plane" };
    });
  }

  #batch(): void {
    this.#clearBatches();
    const groups = new Map([...this.#geometries.keys()].map((key) => [key, [] as Part[]]));
    for (const part of [...this.#parts.values()].flat()) groups.get(part.key)?.push(part);
    for (const [key, geometry] of this.#geometries) {
      const parts = groups.get(key) ?? [];
      if (!parts[0]) {
        geometry.dispose();
        this.#geometries.delete(key);
        continue;
      }
      const { finish } = parts[0];
      const mesh = new InstancedMesh(geometry, material(geometry, finish), parts.length);
      mesh.castShadow = mesh.receiveShadow = finish !== "glass";
      mesh.frustumCulled = false;
      this.group.add(mesh);
      this.#batches.push({ mesh, parts });
    }
  }

  #clearBatches(): void {
    for (const { mesh } of this.#batches) mesh.dispose();
    this.#batches = [];
    this.#wheels?.dispose();
    this.group.clear();
  }
}

/** Such a wall would hide whatever it holds. */
function isTallWall(def: ShapeDef): boolean {
  if (def.type !== "cuboid") return false;
  const [x, y, z] = def.halfExtents as Vec3;
  return y >= 1 && y > 4 * Math.min(x, z);
}
