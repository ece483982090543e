import {
  BufferAttribute,
  BufferGeometry,
  CapsuleGeometry,
  CylinderGeometry,
  SphereGeometry,
} from "three";
import type { Shape, ShapeDef } from "../../src/index.js";

/** Equal for equal shapes, so that they are drawn in one call. */
export function geometryKey(def: ShapeDef): string {
  if (def.type === "hull") return digest(def.type, [def.vertices]);
  if (def.type === "mesh") return digest(def.type, [def.vertices, def.indices]);
  if (def.type !== "heightField") return JSON.stringify(def);
  const { heights, holes = [], ...grid } = def;
  return digest(JSON.stringify(grid), [heights, Array.from(holes, Number)]);
}

function digest(label: string, lists: ArrayLike<number>[]): string {
  const mix = (hash: number, word: number) => Math.imul(hash ^ word ^ (hash >>> 15), 0x01000193);
  const hash = (list: ArrayLike<number>) =>
    new Uint32Array(Float32Array.from(list).buffer).reduce(mix, 1);
  return [label, ...lists.flatMap((list) => [list.length, hash(list)])].join();
}

/** Round shapes get normals. The rest have none, and are shaded flat. */
export function buildGeometry(shape: Shape, def: ShapeDef, isCrowded: boolean): BufferGeometry {
  const sides = isCrowded ? 12 : 40;
  switch (def.type) {
    case "sphere":
      return new SphereGeometry(def.radius, sides, sides / 2);
    case "capsule":
      return new CapsuleGeometry(def.radius, def.height, sides / 4, sides);
    case "cylinder":
      return new CylinderGeometry(def.radius, def.radius, def.height, 2 * sides);
    default: {
      const { vertices, indices } = shape.triangles();
      return new BufferGeometry()
        .setAttribute("position", new BufferAttribute(vertices, 3))
        .setIndex(new BufferAttribute(indices, 1));
    }
  }
}
