import { type BufferGeometry, DoubleSide, MeshPhongMaterial } from "three";

export type Finish = "plain" | "glass" | "checkered";

const FLAT = { specular: "#000", flatShading: true, side: DoubleSide };

/** Squares of 2 m in the shape's own x and z. They fade where they would be finer than a pixel. */
const SQUARES = `
  vec2 cell = place / 2.0;
  float sharpness = max(1.0 - 2.0 * length(fwidth(cell)), 0.0);
  diffuseColor.rgb *= 1.0 + 0.3 * sharpness * (mod(floor(cell.x) + floor(cell.y), 2.0) - 0.5);
`;

function checkered(): MeshPhongMaterial {
  const material = new MeshPhongMaterial(FLAT);
  const extend = (source: string, chunk: string, code: string) =>
    `varying vec2 place;\n${source.replace(`#include <${chunk}>`, `$&\n${code}`)}`;
  material.onBeforeCompile = (shader) => {
    shader.vertexShader = extend(shader.vertexShader, "begin_vertex", "place = position.xz;");
    shader.fragmentShader = extend(shader.fragmentShader, "color_fragment", SQUARES);
  };
  return material;
}

/** Kept for the page's life, since compiling a shader takes several frames. */
const MATERIALS = {
  smooth: new MeshPhongMaterial({ shininess: 60, specular: "#444" }),
  flat: new MeshPhongMaterial(FLAT),
  checkered: checkered(),
  glass: new MeshPhongMaterial({
    flatShading: true,
    transparent: true,
    opacity: 0.25,
    depthWrite: false,
  }),
};

export function material(geometry: BufferGeometry, finish: Finish): MeshPhongMaterial {
  if (finish !== "plain") return MATERIALS[finish];
  return geometry.hasAttribute("normal") ? MATERIALS.smooth : MATERIALS.flat;
}
