// What Havok does with a mesh and the engine does not: move it, weigh it, and keep its numbering.

import { Vector3 } from "@babylonjs/core/Maths/math.vector.js";
import { Logger } from "@babylonjs/core/Misc/logger.js";
import { PhysicsShapeType } from "@babylonjs/core/Physics/v2/IPhysicsEnginePlugin.js";

import type { Shape } from "../../shape.js";
import type { Triangles } from "../../types/reports.js";
import { buildChildShape, buildHull, type ChildShape } from "./child-shape.js";
import { groundTriangle } from "./height-field.js";
import type { ShapeMaker } from "./maker.js";
import { boundsOf, cornersOf } from "./triangles.js";

/** A mesh that fills this share of its hull is taken to be convex. */
const CONVEX = 0.99;
/** The most that the engine decomposes. */
const MAX_DECOMPOSED_TRIANGLES = 2 ** 20;
/** In metres. Welding moves a corner by less than this. */
const WELD = 1e-4;

/** Remembers what was worked out for a shape, for as long as the shape lives. */
function once<T>(cache: WeakMap<Shape, T>, { shape }: ChildShape, make: () => T): T {
  const value = cache.get(shape) ?? make();
  cache.set(shape, value);
  return value;
}

const solids = new WeakMap<Shape, Shape[]>();
const numberings = new WeakMap<Shape, number[]>();

/** What gives a child shape its mass. Havok weighs a mesh as the box around it. */
export function massProxyOf(maker: ShapeMaker, childShape: ChildShape): ChildShape {
  if (!childShape.mesh && !childShape.grid) return childShape;
  const [min, max] = boundsOf((childShape.mesh ?? childShape.shape.triangles()).vertices);
  const parameters = { center: Vector3.Center(min, max), extents: max.subtract(min) };
  const box = buildChildShape(maker, PhysicsShapeType.BOX, parameters);
  return { ...box, pose: childShape.pose.compose(box.pose) };
}

/** Convex shapes in place of a mesh or height field. */
export function convexChildShapes(maker: ShapeMaker, childShape: ChildShape): ChildShape[] {
  if (!childShape.mesh && !childShape.grid) return [childShape];
  const hulls = once(solids, childShape, () => hullsOf(maker, childShape.shape.triangles()));
  const { def, pose } = childShape;
  return hulls.map((shape) => ({ shape, def, pose, isPiece: hulls.length > 1 }));
}

/** Its own hull if that fits, which is much quicker to find, or else its convex decomposition. */
function hullsOf(maker: ShapeMaker, mesh: Triangles): Shape[] {
  const hull = buildHull(maker, mesh.vertices).shape;
  if (Math.abs(signedVolume(mesh)) >= CONVEX * hull.volume) return [hull];
  const count = mesh.indices.length / 3;
  if (count <= MAX_DECOMPOSED_TRIANGLES)
    return maker.engine.decompose(mesh.vertices, mesh.indices).pieces;
  Logger.Warn(
    `SamestepPlugin: a moving concave mesh has ${count} triangles, more than ` +
      `${MAX_DECOMPOSED_TRIANGLES}, so it collides as its hull; give it a simpler mesh`,
  );
  return [hull];
}

/** It is measured from the middle, so that an open mesh has less than its hull. */
function signedVolume(mesh: Triangles): number {
  const [middle, count] = [Vector3.Zero(), mesh.vertices.length / 3];
  for (let index = 0; index < count; index++) {
    middle.addInPlace(Vector3.FromArray(mesh.vertices, 3 * index).scale(1 / count));
  }
  let volume = 0;
  for (let index = 0; index < mesh.indices.length / 3; index++) {
    const [a, b, c] = cornersOf(mesh, index);
    volume += a.subtract(middle).dot(b.subtract(a).cross(c.subtract(a))) / 6;
  }
  return volume;
}

/** The index that Babylon has for a triangle of the engine's. */
export function givenTriangle(childShape: ChildShape, triangle: number): number {
  const { mesh, grid } = childShape;
  const index = mesh ? beforeWelding(childShape, mesh, triangle) : triangle;
  return grid ? groundTriangle(grid, index) : index;
}

/** The engine drops useless triangles, but keeps the order. */
function beforeWelding(childShape: ChildShape, given: Triangles, kept: number): number {
  const numbering = once(numberings, childShape, () => {
    const [welded, found] = [childShape.shape.triangles(), [] as number[]];
    const [keptCount, givenCount] = [welded.indices.length / 3, given.indices.length / 3];
    if (keptCount === givenCount) return found;
    for (let index = 0; index < givenCount && found.length < keptCount; index++) {
      const corners = cornersOf(given, index);
      const isCorner = (point: Vector3, k: number) => corners[k]?.equalsWithEpsilon(point, WELD);
      if (cornersOf(welded, found.length).every(isCorner)) found.push(index);
    }
    return found;
  });
  return numbering[kept] ?? kept;
}
