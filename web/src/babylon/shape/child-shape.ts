// The engine's shapes for Babylon's, and what becomes of them when a container scales them.

import { Matrix, Quaternion, Vector3 } from "@babylonjs/core/Maths/math.vector.js";
import {
  type PhysicsShapeParameters,
  PhysicsShapeType,
} from "@babylonjs/core/Physics/v2/IPhysicsEnginePlugin.js";

import type { Shape } from "../../shape.js";
import type { ShapeDef } from "../../types/definitions.js";
import type { Vec3 } from "../../types/math.js";
import type { Triangles } from "../../types/reports.js";
import { finite, invalid, notNegative } from "../check.js";
import { Pose, rounded } from "../pose.js";
import { buildHeightField, givenGrid, gridOf, type GridSize } from "./height-field.js";
import type { ShapeMaker } from "./maker.js";
import { ofMesh, transformed } from "./triangles.js";

/** In metres. Babylon's grounds and planes have no thickness, but a solid needs some. */
const THIN = 1e-3;
/** In metres. A size below this stands for none, and becomes `THIN`. */
const NO_SIZE = THIN / 10;
/** Scales that differ by less than this share differ only by rounding. */
const SAME_SCALE = 1e-5;
/** The pose that most shapes have, and share. It must never be changed. */
const CENTRED = new Pose();

/** One of the engine's shapes, and where it lies in its parent. On a body it is a collider. */
export interface ChildShape {
  shape: Shape;
  /** What the shape was built from. */
  def: ShapeDef;
  pose: Pose;
  /** For a mesh, its triangles as they were given. */
  mesh?: Triangles;
  /** For a height field, its samples as Babylon counts them. */
  grid?: GridSize;
  /** Whether it is one of several hulls that stand in for a mesh. */
  isPiece?: boolean;
}

export function buildChildShape(
  maker: ShapeMaker,
  type: PhysicsShapeType,
  parameters: PhysicsShapeParameters,
): ChildShape {
  const { center = CENTRED.position, rotation } = parameters;
  const place = (def: ShapeDef, position: Vector3, turn = CENTRED.rotation): ChildShape => {
    if (CENTRED.position.equals(position) && CENTRED.rotation.equals(turn))
      return built(maker, def);
    const centre = rounded(finite("the shape's centre", position).clone());
    const orientation = rounded(finite("the shape's rotation", turn).normalizeToNew());
    return built(maker, def, new Pose(centre, orientation));
  };
  switch (type) {
    case PhysicsShapeType.SPHERE:
      return place({ type: "sphere", radius: size("radius", parameters.radius ?? 1) }, center);
    case PhysicsShapeType.BOX: {
      const { x, y, z } = parameters.extents ?? Vector3.One();
      const half = (extent: number) => size("a box's extent", extent) / 2;
      return place({ type: "cuboid", halfExtents: [half(x), half(y), half(z)] }, center, rotation);
    }
    case PhysicsShapeType.CAPSULE:
    case PhysicsShapeType.CYLINDER: {
      const { pointA = Vector3.Zero(), pointB = Vector3.Up() } = parameters;
      const axis = finite("pointB", pointB).subtract(finite("pointA", pointA));
      const [radius, height] = [size("radius", parameters.radius ?? 0), Math.fround(axis.length())];
      const def: ShapeDef =
        type === PhysicsShapeType.CAPSULE
          ? { type: "capsule", radius, height }
          : { type: "cylinder", radius, height: size("height", height) };
      return place(def, Vector3.Center(pointA, pointB), upAlong(rounded(axis)));
    }
    case PhysicsShapeType.CONVEX_HULL:
      return buildHull(maker, ofMesh(parameters).vertices);
    case PhysicsShapeType.MESH:
      return buildMesh(maker, ofMesh(parameters));
    case PhysicsShapeType.HEIGHTFIELD: {
      const { groundMesh, heightFieldData, mesh } = parameters;
      const ground = groundMesh ?? (heightFieldData ? undefined : mesh);
      if (!ground) return buildHeightField(maker, givenGrid(parameters));
      const triangles = ofMesh({ mesh: ground });
      const grid = gridOf(triangles);
      return grid ? buildHeightField(maker, grid) : buildMesh(maker, triangles);
    }
    default:
      throw invalid("the shape type", type, "a PhysicsShapeType");
  }
}

export function built(maker: ShapeMaker, def: ShapeDef, pose = CENTRED): ChildShape {
  return { shape: maker.make(def), def, pose };
}

function size(what: string, value: number): number {
  return notNegative(what, value) < NO_SIZE ? THIN : Math.fround(value);
}

/** The least rotation that lays the y axis along a line. */
function upAlong(line: Vector3): Quaternion {
  if (line.x === 0 && line.z === 0) return Quaternion.Identity();
  const { x, y, z } = line.scale(line.y < 0 ? -1 : 1);
  return new Quaternion(z, 0, -x, y + line.length());
}

export function buildHull(maker: ShapeMaker, vertices: ArrayLike<number>): ChildShape {
  try {
    return built(maker, { type: "hull", vertices });
  } catch {
    // The points may be flat, so spread each along every axis. Any other fault throws again.
    const spread = new Float32Array(6 * vertices.length).map((_, index) => {
      const [copy, source] = [Math.floor(index / vertices.length), index % vertices.length];
      const offset = source % 3 === copy % 3 ? (copy < 3 ? THIN : -THIN) / 2 : 0;
      return (vertices[source] ?? NaN) + offset;
    });
    return built(maker, { type: "hull", vertices: spread });
  }
}

function buildMesh(maker: ShapeMaker, mesh: Triangles): ChildShape {
  return { ...built(maker, { type: "mesh", ...mesh }), mesh };
}

export function matrixOf({ position, rotation }: Pose, scale = Vector3.One()): Matrix {
  return Matrix.Compose(scale, rotation, position);
}

/** A child shape as it lies in a container. One stretched out of its kind becomes a hull or mesh. */
export function placeChildShape(
  maker: ShapeMaker,
  childShape: ChildShape,
  pose: Pose,
  scale: Vector3,
): ChildShape {
  if (scale.equalsWithEpsilon(Vector3.One(), SAME_SCALE)) {
    return { ...childShape, pose: pose.compose(childShape.pose) };
  }
  const matrix = matrixOf(childShape.pose).multiply(matrixOf(pose, scale));
  const { mesh, grid } = childShape;
  if (mesh) return { ...buildMesh(maker, transformed(mesh, matrix)), grid };
  const [placed, own] = [new Pose(), new Vector3()];
  matrix.decompose(own, placed.rotation, placed.position);
  const def = isSkewed(matrix) ? undefined : scaled(childShape.shape.geometry, own);
  if (def) return { ...built(maker, def, placed), grid };
  const triangles = transformed(childShape.shape.triangles(), matrix);
  return grid ? { ...buildMesh(maker, triangles), grid } : buildHull(maker, triangles.vertices);
}

function isSkewed({ m }: Matrix): boolean {
  const axis = (index: number) => Vector3.FromArray(m, 4 * (index % 3)).normalize();
  return [0, 1, 2].some((index) => Math.abs(axis(index).dot(axis(index + 1))) > SAME_SCALE);
}

function scaled(def: ShapeDef, scale: Vector3): ShapeDef | undefined {
  // A mirror is all in y, and changes none of these shapes but a height field.
  const [x, y, z] = [scale.x, Math.abs(scale.y), scale.z];
  const isLikeX = (other: number) => Math.abs(other - x) <= SAME_SCALE * x;
  if (def.type === "heightField") {
    const heights = Float32Array.from(def.heights, (height) => height * scale.y);
    return { ...def, heights, spacingX: def.spacingX * x, spacingZ: def.spacingZ * z };
  }
  if (def.type === "cuboid") {
    const halfExtents = Vector3.FromArray(def.halfExtents as Vec3).multiplyByFloats(x, y, z);
    return { ...def, halfExtents: halfExtents.asArray() };
  }
  if (!isLikeX(z) || !(isLikeX(y) || def.type === "cylinder")) return undefined;
  if (def.type === "sphere") return { ...def, radius: def.radius * x };
  if (def.type !== "capsule" && def.type !== "cylinder") return undefined;
  return { ...def, radius: def.radius * x, height: def.height * y };
}
