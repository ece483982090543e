// Triangles from Babylon's meshes, laid out as HavokPlugin lays them out.

import { Matrix, Vector3 } from "@babylonjs/core/Maths/math.vector.js";
import type { AbstractMesh } from "@babylonjs/core/Meshes/abstractMesh.js";
import type { PhysicsShapeParameters } from "@babylonjs/core/Physics/v2/IPhysicsEnginePlugin.js";

import type { Triangles } from "../../types/reports.js";
import { invalid } from "../check.js";

export function transformed({ vertices, indices }: Triangles, matrix: Matrix): Triangles {
  const [moved, point] = [new Float32Array(vertices.length), new Vector3()];
  for (let offset = 0; offset < vertices.length; offset += 3) {
    Vector3.TransformCoordinatesToRef(point.fromArray(vertices, offset), matrix, point);
    point.toArray(moved, offset);
  }
  return { vertices: moved, indices };
}

export function merged(lists: Triangles[]): Triangles {
  if (lists[0] && lists.length === 1) return lists[0];
  const total = (key: keyof Triangles) => lists.reduce((sum, list) => sum + list[key].length, 0);
  const vertices = new Float32Array(total("vertices"));
  const indices = new Uint32Array(total("indices"));
  let [numbers, corners] = [0, 0];
  for (const list of lists) {
    vertices.set(list.vertices, numbers);
    for (const index of list.indices) indices[corners++] = index + numbers / 3;
    numbers += list.vertices.length;
  }
  return { vertices, indices };
}

/** The lowest and the highest corner of the box around some vertices. */
export function boundsOf(vertices: ArrayLike<number>): [Vector3, Vector3] {
  const point = vertices.length > 0 ? Vector3.FromArray(vertices) : Vector3.Zero();
  const [min, max] = [point.clone(), point.clone()];
  for (let offset = 3; offset < vertices.length; offset += 3) {
    min.minimizeInPlace(Vector3.FromArrayToRef(vertices, offset, point));
    max.maximizeInPlace(point);
  }
  return [min, max];
}

export function cornersOf({ vertices, indices }: Triangles, triangle: number) {
  const corner = (k: number) => Vector3.FromArray(vertices, 3 * (indices[3 * triangle + k] ?? 0));
  return [corner(0), corner(1), corner(2)] as const;
}

/** Bodies are not scaled, so the mesh's scale goes into the vertices. */
export function ofMesh({ mesh, includeChildMeshes }: PhysicsShapeParameters): Triangles {
  if (!mesh) throw invalid("the shape's mesh", mesh, "a mesh");
  const fromWorld = Matrix.Invert(mesh.computeWorldMatrix(true));
  const scale = Matrix.Scaling(...mesh.absoluteScaling.asArray());
  const children = includeChildMeshes ? mesh.getChildMeshes(false) : [];
  const inMesh = (child: AbstractMesh) => child.computeWorldMatrix(true).multiply(fromWorld);
  const all = merged([
    transformed(ownTriangles(mesh), scale),
    ...children
      .filter((child) => !child.physicsBody)
      .map((child) => transformed(ownTriangles(child), inMesh(child).multiply(scale))),
  ]);
  if (all.vertices.length > 0) return all;
  throw new Error(`mesh "${mesh.name}" has no vertices; give the shape one that has some`);
}

function ownTriangles(mesh: AbstractMesh): Triangles {
  const vertices = new Float32Array(mesh.getVerticesData("position") ?? []);
  const indices = mesh.getIndices() ?? [];
  // Without indices, the vertices are drawn three at a time.
  const inOrder = () => new Uint32Array(3 * Math.floor(vertices.length / 9)).map((_, i) => i);
  return { vertices, indices: indices.length > 0 ? new Uint32Array(indices) : inOrder() };
}
