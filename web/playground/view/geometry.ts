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
  if (def.type !== "hull" && def.type !== "mesh") return JSON.stringify(def);
  const words = new Uint32Array(Float32Array.from(def.vertices).buffer);
  const indices = Uint32Array.from(def.type === "mesh" ? def.indices : []);
  const mix = (hash: number, word: number) => Math.imul(hash ^ word ^ (hash >>> 15), 0x01000193);
  return [def.type, words.length, words.reduce(mix, 1), indices.reduce(mix, 1)].join();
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
