import { BoundingBox } from "@babylonjs/core/Culling/boundingBox.js";
import type { Quaternion, Vector3 } from "@babylonjs/core/Maths/math.vector.js";
import type { Mesh } from "@babylonjs/core/Meshes/mesh.js";
import type { TransformNode } from "@babylonjs/core/Meshes/transformNode.js";
import {
  PhysicsActivationControl,
  type PhysicsMassProperties,
  PhysicsMotionType,
  PhysicsPrestepType,
} from "@babylonjs/core/Physics/v2/IPhysicsEnginePlugin.js";
import type { PhysicsBody } from "@babylonjs/core/Physics/v2/physicsBody.js";
import type { PhysicsShape } from "@babylonjs/core/Physics/v2/physicsShape.js";

import { copyOf } from "../body/mass.js";
import { InstanceMount, nodeMount, uploadInstances } from "../body/mount.js";
import { type Part, partOf, partsOf } from "../body/part.js";
import { choice } from "../check.js";
import { Pose } from "../pose.js";
import { Form } from "../shape/form.js";
import { boundsOf } from "../shape/triangles.js";
import { ShapeMethods } from "./shapes.js";

/**
 * The methods with which `PhysicsBody` makes a body and says what it is. Without an instance's
 * index, a setter sets all of a body's instances and a getter reads the first.
 */
export abstract class BodyMethods extends ShapeMethods {
  initBody(body: PhysicsBody, type: PhysicsMotionType, position: Vector3, turn: Quaternion): void {
    const pose = new Pose(position, turn.normalizeToNew());
    body._pluginData = this.simulation.add(body, 0, checked(type), nodeMount, pose);
  }

  initBodyInstances(body: PhysicsBody, type: PhysicsMotionType, mesh: Mesh): void {
    body._pluginDataInstances = this.#addInstances(body, checked(type), mesh);
  }

  /** New instances get the first one's shape, motion type and mass. */
  updateBodyInstances(body: PhysicsBody, mesh: Mesh): void {
    const { motionType, form, mass } = partOf(body).setup;
    const added = this.#addInstances(body, motionType, mesh);
    for (const part of added) part.change({ form, mass });
    const kept = (body._pluginDataInstances as Part[]).slice(0, mesh.thinInstanceCount);
    const removed = body.numInstances > 0 ? partsOf(body).slice(kept.length) : partsOf(body);
    for (const part of removed) this.simulation.remove(part);
    [body._pluginData, body._pluginDataInstances] = [undefined, [...kept, ...added]];
    if (removed.length === 0) return;
    // A game removes an instance by moving a later one's matrix into its place.
    for (const { link } of kept)
      link.takeEdits(this.simulation.inTick, PhysicsPrestepType.TELEPORT);
  }

  #addInstances(body: PhysicsBody, type: PhysicsMotionType, mesh: Mesh): Part[] {
    const added: Part[] = [];
    try {
      for (let index = body.numInstances; index < mesh.thinInstanceCount; index++) {
        const [mount, pose] = [new InstanceMount(index), new Pose()];
        mount.read(mesh, pose);
        added.push(this.simulation.add(body, index, type, mount, pose));
      }
      return added;
    } catch (error) {
      for (const part of added) this.simulation.remove(part);
      throw error;
    }
  }

  removeBody(body: PhysicsBody): void {
    for (const part of partsOf(body)) this.simulation.remove(part);
  }

  disposeBody(body: PhysicsBody): void {
    this.removeBody(body);
  }

  /** How many bodies there are, counting each instance. */
  get numBodies(): number {
    return this.simulation.parts.size;
  }

  sync(body: PhysicsBody): void {
    this.syncTransform(body, body.transformNode);
  }

  syncTransform(body: PhysicsBody, node: TransformNode): void {
    for (const { link } of partsOf(body)) link.showOn(node, this.simulation.alpha);
    if (body.numInstances > 0) uploadInstances(node);
  }

  /** Runs a body's prestep now. */
  setPhysicsBodyTransformation(body: PhysicsBody, _node?: TransformNode): void {
    for (const { link } of partsOf(body)) link.takeEdits(this.simulation.inTick);
  }

  setShape(body: PhysicsBody, shape: PhysicsShape | null): void {
    const form = shape ? Form.of(shape) : undefined;
    for (const part of partsOf(body)) part.change({ form });
  }

  getShape(body: PhysicsBody): PhysicsShape | null {
    return partOf(body).setup.form?.shape ?? null;
  }

  getBodyBoundingBox(body: PhysicsBody): BoundingBox {
    const [minimum, maximum] = boundsOf(this.getBodyGeometry(body).positions);
    return new BoundingBox(minimum, maximum, body.transformNode.getWorldMatrix());
  }

  getBodyGeometry(body: PhysicsBody): { positions: Float32Array; indices: Uint32Array } {
    const { vertices = new Float32Array(), indices = new Uint32Array() } =
      partOf(body).setup.form?.triangles() ?? {};
    return { positions: vertices, indices };
  }

  setMotionType(body: PhysicsBody, type: PhysicsMotionType, instanceIndex?: number): void {
    for (const part of partsOf(body, instanceIndex)) {
      part.change({ motionType: checked(type) });
      part.rouse();
    }
  }

  getMotionType(body: PhysicsBody, instanceIndex?: number): PhysicsMotionType {
    return partOf(body, instanceIndex).setup.motionType;
  }

  setActivationControl(body: PhysicsBody, control: PhysicsActivationControl): void {
    const { ALWAYS_ACTIVE, ALWAYS_INACTIVE } = PhysicsActivationControl;
    choice("the activation control", control, ALWAYS_INACTIVE);
    for (const part of partsOf(body)) {
      part.freeze(control === ALWAYS_INACTIVE);
      part.native.canSleep = control !== ALWAYS_ACTIVE;
      if (control === ALWAYS_ACTIVE) part.rouse();
    }
  }

  computeMassProperties(body: PhysicsBody, instanceIndex?: number): PhysicsMassProperties {
    return copyOf(partOf(body, instanceIndex).weighed);
  }

  setMassProperties(body: PhysicsBody, given: PhysicsMassProperties, instanceIndex?: number): void {
    const mass = copyOf(given);
    for (const part of partsOf(body, instanceIndex)) part.change({ mass });
  }

  getMassProperties(body: PhysicsBody, instanceIndex?: number): PhysicsMassProperties {
    return partOf(body, instanceIndex).mass;
  }
}

function checked(type: PhysicsMotionType): PhysicsMotionType {
  return choice("the motion type", type, PhysicsMotionType.DYNAMIC);
}
