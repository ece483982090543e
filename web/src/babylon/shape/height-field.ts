// Babylon's height fields and ground meshes as the engine's height fields.
//
// Babylon's rows run along x, from +z to -z, and its cells are split by the other diagonal. A
// quarter turn about y mends both: the engine's x then counts Babylon's rows, and its z the columns.

import { Quaternion, Vector3 } from "@babylonjs/core/Maths/math.vector.js";
import type { PhysicsShapeParameters } from "@babylonjs/core/Physics/v2/IPhysicsEnginePlugin.js";

import type { Triangles } from "../../types/reports.js";
import { invalid } from "../check.js";
import { Pose } from "../pose.js";
import type { ChildShape } from "./child-shape.js";
import type { ShapeMaker } from "./maker.js";

/** A vertex this near its place in a grid is there but for rounding, as a share of the side. */
const ON_GRID = 1e-6;

export interface GridSize {
  columns: number;
  rows: number;
}

/** Heights in Babylon's order, centred on the origin. */
export interface Grid extends GridSize {
  width: number;
  depth: number;
  heights: ArrayLike<number>;
}

export function givenGrid(parameters: PhysicsShapeParameters): Grid {
  const { heightFieldData: heights } = parameters;
  const { heightFieldSizeX: width = NaN, heightFieldSizeZ: depth = NaN } = parameters;
  const { numHeightFieldSamplesX: columns = NaN, numHeightFieldSamplesZ: rows = NaN } = parameters;
  if (!(width > 0 && depth > 0)) {
    throw invalid("the height field's size", `${width} by ${depth}`, "positive");
  }
  if (![columns, rows].every((count) => Number.isInteger(count) && count >= 2)) {
    throw invalid("the height field's grid", `${columns} by ${rows}`, "whole, and at least 2 by 2");
  }
  if (!heights || heights.length < columns * rows) {
    const count = heights?.length ?? 0;
    throw new Error(`the height field has ${count} heights; it needs ${columns} by ${rows}`);
  }
  return { columns, rows, width, depth, heights };
}

/** The grid of a mesh that is laid out as Babylon makes grounds, whatever its heights. */
export function gridOf({ vertices, indices }: Triangles): Grid | undefined {
  const count = vertices.length / 3;
  const [left = NaN, , far = NaN] = vertices;
  let columns = 1;
  while (vertices[3 * columns + 2] === far) columns++;
  const [rows, width, depth] = [count / columns, -2 * left, 2 * far];
  const isWhole = Number.isInteger(rows) && indices.length === 6 * (columns - 1) * (rows - 1);
  if (!(isWhole && indices.length > 0 && width > 0 && depth > 0)) return undefined;

  const heights = new Float32Array(count);
  for (let at = 0; at < count; at++) {
    const [column, row] = [at % columns, Math.floor(at / columns)];
    const strayX = (vertices[3 * at] ?? NaN) / width - (column / (columns - 1) - 0.5);
    const strayZ = (vertices[3 * at + 2] ?? NaN) / depth - (0.5 - row / (rows - 1));
    if (!(Math.abs(strayX) <= ON_GRID && Math.abs(strayZ) <= ON_GRID)) return undefined;
    heights[at] = vertices[3 * at + 1] ?? NaN;
    if (row === rows - 1 || column === columns - 1) continue;
    const [next, first] = [at + columns, 6 * (at - row)];
    const cell = [next + 1, at + 1, at, next, next + 1, at];
    if (cell.some((vertex, corner) => indices[first + corner] !== vertex)) return undefined;
  }
  return { columns, rows, width, depth, heights };
}

export function buildHeightField(maker: ShapeMaker, grid: Grid): ChildShape {
  const { columns, rows, width, depth } = grid;
  const heights = new Float32Array(columns * rows).map(
    (_, at) => grid.heights[(at % rows) * columns + Math.floor(at / rows)] ?? NaN,
  );
  const def = {
    type: "heightField",
    heights,
    samplesX: rows,
    samplesZ: columns,
    spacingX: depth / (rows - 1),
    spacingZ: width / (columns - 1),
  } as const;
  const quarterTurn = new Quaternion(0, Math.SQRT1_2, 0, Math.SQRT1_2);
  const pose = new Pose(Vector3.Zero(), quarterTurn);
  return { shape: maker.make(def), def, pose, grid: { columns, rows } };
}

/** The index that one of the engine's triangles has in a ground mesh of the same grid. */
export function groundTriangle({ columns, rows }: GridSize, triangle: number): number {
  const cell = Math.floor(triangle / 2);
  const [row, column] = [cell % (rows - 1), Math.floor(cell / (rows - 1))];
  return 2 * (row * (columns - 1) + column) + (triangle % 2);
}
