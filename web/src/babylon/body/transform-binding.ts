// Where Babylon keeps a body's pose: in a node, or in a matrix of a mesh's thin instances.

import { Matrix, Quaternion, Vector3 } from "@babylonjs/core/Maths/math.vector.js";
import type { Mesh } from "@babylonjs/core/Meshes/mesh.js";
import type { TransformNode } from "@babylonjs/core/Meshes/transformNode.js";

import type { Pose } from "../pose.js";

/** Reads and writes poses in world space, and leaves scales as they are. */
export interface TransformBinding {
  read(node: TransformNode, pose: Pose): void;
  write(node: TransformNode, pose: Pose): void;
}

const [matrix, other] = [new Matrix(), new Matrix()];
const [vector, turn] = [new Vector3(), new Quaternion()];

/** Whether a node's own position and rotation are those of its body. */
function isPlain({ parent, scaling }: TransformNode): boolean {
  return !parent && scaling.x > 0 && scaling.y > 0 && scaling.z > 0;
}

/** A position from a node's world matrix, with the digits that a 32-bit matrix has dropped. */
export function unrounded(position: Vector3, node: TransformNode): Vector3 {
  const { x, y, z } = node.position;
  const isOwn = position.equalsToFloats(Math.fround(x), Math.fround(y), Math.fround(z));
  return isOwn && !node.parent ? node.position.clone() : position;
}

export const nodeBinding: TransformBinding = {
  read(node, { position, rotation }) {
    if (isPlain(node) && node.rotationQuaternion) {
      position.copyFrom(node.position);
      rotation.copyFrom(node.rotationQuaternion);
    } else {
      node.computeWorldMatrix(true).decompose(undefined, rotation, position);
    }
    rotation.normalize();
  },

  write(node, { position, rotation }) {
    if (!isPlain(node)) {
      const parent = node.parent?.computeWorldMatrix(true) ?? Matrix.Identity();
      const [x, y, z] = node.scaling.asArray().map(Math.sign) as [number, number, number];
      // Babylon puts a world matrix's mirror in y, so that is where the shape has it.
      const mirror = parent.determinant() * x * y * z < 0 ? -1 : 1;
      Matrix.ComposeToRef(
        vector.set(x || 1, (y || 1) * mirror, z || 1),
        rotation,
        position,
        matrix,
      );
      matrix.multiplyToRef(parent.invertToRef(other), matrix).decompose(undefined, turn, vector);
      [position, rotation] = [vector, turn.normalize()];
    }
    node.position.copyFrom(position);
    if (node.rotationQuaternion) node.rotationQuaternion.copyFrom(rotation);
    else rotation.toEulerAnglesToRef(node.rotation);
    // Babylon would otherwise keep a world matrix until the next frame, which may be many ticks.
    node.markAsDirty();
  },
};

/** Like `nodeBinding`, but the mirror of a node without a parent does not turn its body over. */
export const uprightBinding: TransformBinding = {
  read(node, pose) {
    if (node.parent || !node.rotationQuaternion) {
      nodeBinding.read(node, pose);
      return;
    }
    pose.position.copyFrom(node.position);
    pose.rotation.copyFrom(node.rotationQuaternion).normalize();
  },

  write(node, pose) {
    if (node.parent || !node.rotationQuaternion) {
      nodeBinding.write(node, pose);
      return;
    }
    node.position.copyFrom(pose.position);
    node.rotationQuaternion.copyFrom(pose.rotation);
    node.markAsDirty();
  },
};

export function isMirroredRoot(node: TransformNode): boolean {
  return !node.parent && !isPlain(node);
}

type Instanced = Partial<Pick<Mesh, "_thinInstanceDataStorage" | "thinInstanceBufferUpdated">>;

/** A scale that differs by less than this share has only been rounded. */
const SAME_SCALE = 1e-5;
/** The numbers in one instance's matrix. */
const MATRIX_STRIDE = 16;

export class ThinInstanceBinding implements TransformBinding {
  readonly #offset: number;
  /** Kept, because taking it from the matrix again and again would let it drift. */
  readonly #scale = Vector3.One();

  constructor(index: number) {
    this.#offset = MATRIX_STRIDE * index;
  }

  read(node: TransformNode, { position, rotation }: Pose): void {
    if (!this.#load(node)) return;
    matrix.decompose(undefined, rotation, position);
    rotation.normalize();
  }

  write(node: TransformNode, { position, rotation }: Pose): void {
    const matrices = this.#load(node);
    if (!matrices) return;
    const isSame = () => vector.equalsWithEpsilon(this.#scale, SAME_SCALE * vector.length());
    if (matrix.decompose(vector) && !isSame()) this.#scale.copyFrom(vector);
    Matrix.ComposeToRef(this.#scale, rotation, position, matrix).copyToArray(
      matrices,
      this.#offset,
    );
  }

  /** Copies this instance's matrix to `matrix`, if the mesh still has it. */
  #load(node: TransformNode): Float32Array | undefined {
    const matrices = (node as Instanced)._thinInstanceDataStorage?.matrixData;
    if (!matrices || matrices.length <= this.#offset) return undefined;
    Matrix.FromArrayToRef(matrices, this.#offset, matrix);
    return matrices;
  }
}

/** Sends the matrices that have been written to the graphics card. */
export function uploadInstances(node: TransformNode): void {
  (node as Instanced).thinInstanceBufferUpdated?.("matrix");
}
