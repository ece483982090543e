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

import type { BodyId } from "../../types/definitions.js";
import { type BodyInstance, instanceAt, instancesOf } from "../body/instance.js";
import { copyOf } from "../body/mass.js";
import { nodeBinding, ThinInstanceBinding, uploadInstances } from "../body/transform-binding.js";
import { choice } from "../check.js";
import { Pose, rounded } from "../pose.js";
import { listsMemento, undispose } from "../rollback/disposal.js";
import { PluginShape } from "../shape/shape.js";
import { boundsOf } from "../shape/triangles.js";
import { ShapeMethods } from "./shapes.js";

/**
 * The methods with which `PhysicsBody` makes a body and says what it is. Without an instance's
 * index, a setter sets all of a body's instances and a getter reads the first.
 */
export abstract class BodyMethods extends ShapeMethods {
  /** A body's id in `world`, for what Babylon lacks, such as a gait or wheels. */
  idOf(body: PhysicsBody, instanceIndex?: number): BodyId {
    return instanceAt(body, instanceIndex).native.id;
  }

  /** The reverse of {@link idOf}. A game's state names bodies by their ids. */
  bodyOf(id: BodyId): PhysicsBody | undefined {
    const instance = this.simulation.instances.get(id);
    // The rules may be about to move its node, which a match does not look for while it sleeps.
    if (this.simulation.inTick) instance?.sync.unsettle();
    return instance?.body;
  }

  /** Takes a body out of the world, or puts it back. It keeps its pose, velocity and constraints. */
  setBodyEnabled(body: PhysicsBody, isEnabled: boolean, instanceIndex?: number): void {
    for (const { native } of this.toEdit(body, instanceIndex)) native.isEnabled = isEnabled;
  }

  isBodyEnabled(body: PhysicsBody, instanceIndex?: number): boolean {
    return instanceAt(body, instanceIndex).native.isEnabled;
  }

  initBody(body: PhysicsBody, type: PhysicsMotionType, position: Vector3, turn: Quaternion): void {
    const pose = new Pose(position, rounded(turn.normalizeToNew()));
    body._pluginData = this.simulation.add(body, 0, checked(type), nodeBinding, pose);
  }

  initBodyInstances(body: PhysicsBody, type: PhysicsMotionType, mesh: Mesh): void {
    body._pluginDataInstances = this.#addInstances(body, checked(type), mesh);
  }

  /** New instances get the first one's shape, motion type and mass. */
  updateBodyInstances(body: PhysicsBody, mesh: Mesh): void {
    const { motionType, pluginShape, mass } = instanceAt(body).setup;
    this.simulation.history.record(listsMemento(body));
    const added = this.#addInstances(body, motionType, mesh);
    for (const instance of added) instance.change({ pluginShape, mass });
    const kept = (body._pluginDataInstances as BodyInstance[]).slice(0, mesh.thinInstanceCount);
    const removed =
      body.numInstances > 0 ? instancesOf(body).slice(kept.length) : instancesOf(body);
    for (const instance of removed) this.simulation.remove(instance);
    [body._pluginData, body._pluginDataInstances] = [undefined, [...kept, ...added]];
    if (removed.length === 0) return;
    // A game removes an instance by moving a later one's matrix into its place.
    for (const { sync } of kept)
      sync.takeEdits(this.simulation.inTick, PhysicsPrestepType.TELEPORT);
  }

  #addInstances(body: PhysicsBody, type: PhysicsMotionType, mesh: Mesh): BodyInstance[] {
    if (this.simulation.world.standIn) {
      throw new Error(`"${mesh.name}" has thin instances; give them bodies before the match`);
    }
    const added: BodyInstance[] = [];
    try {
      for (let index = body.numInstances; index < mesh.thinInstanceCount; index++) {
        const [binding, pose] = [new ThinInstanceBinding(index), new Pose()];
        binding.read(mesh, pose);
        added.push(this.simulation.add(body, index, type, binding, pose));
      }
      return added;
    } catch (error) {
      for (const instance of added) this.simulation.remove(instance);
      throw error;
    }
  }

  removeBody(body: PhysicsBody): void {
    const instances = instancesOf(body).filter(({ isRemoved }) => !isRemoved);
    for (const instance of instances) this.simulation.remove(instance);
    if (instances.length > 0) this.simulation.history.record(() => undispose(body, instances));
  }

  disposeBody(body: PhysicsBody): void {
    this.removeBody(body);
  }

  /** How many bodies there are, counting each instance. */
  get numBodies(): number {
    return this.simulation.instances.size;
  }

  sync(body: PhysicsBody): void {
    this.syncTransform(body, body.transformNode);
  }

  syncTransform(body: PhysicsBody, node: TransformNode): void {
    for (const { sync } of instancesOf(body)) sync.showOn(node, this.simulation.alpha);
    if (body.numInstances > 0) uploadInstances(node);
  }

  /** Runs a body's prestep now. */
  setPhysicsBodyTransformation(body: PhysicsBody, _node?: TransformNode): void {
    for (const { sync } of instancesOf(body)) sync.takeEdits(this.simulation.inTick);
  }

  setShape(body: PhysicsBody, shape: PhysicsShape | null): void {
    const pluginShape = shape ? PluginShape.of(shape) : undefined;
    for (const instance of this.toEdit(body)) {
      instance.sync.refineStart();
      instance.setShape(pluginShape);
    }
  }

  getShape(body: PhysicsBody): PhysicsShape | null {
    return instanceAt(body).setup.pluginShape?.shape ?? null;
  }

  getBodyBoundingBox(body: PhysicsBody): BoundingBox {
    const [minimum, maximum] = boundsOf(this.getBodyGeometry(body).positions);
    return new BoundingBox(minimum, maximum, body.transformNode.getWorldMatrix());
  }

  getBodyGeometry(body: PhysicsBody): { positions: Float32Array; indices: Uint32Array } {
    const { vertices = new Float32Array(), indices = new Uint32Array() } =
      instanceAt(body).setup.pluginShape?.triangles() ?? {};
    return { positions: vertices, indices };
  }

  setMotionType(body: PhysicsBody, type: PhysicsMotionType, instanceIndex?: number): void {
    for (const instance of this.toEdit(body, instanceIndex)) {
      instance.change({ motionType: checked(type) });
      instance.wake();
    }
  }

  getMotionType(body: PhysicsBody, instanceIndex?: number): PhysicsMotionType {
    return instanceAt(body, instanceIndex).setup.motionType;
  }

  setActivationControl(body: PhysicsBody, control: PhysicsActivationControl): void {
    const { ALWAYS_ACTIVE, ALWAYS_INACTIVE } = PhysicsActivationControl;
    choice("the activation control", control, ALWAYS_INACTIVE);
    for (const instance of this.toEdit(body)) {
      instance.freeze(control === ALWAYS_INACTIVE);
      instance.native.canSleep = control !== ALWAYS_ACTIVE;
      if (control === ALWAYS_ACTIVE) instance.wake();
    }
  }

  computeMassProperties(body: PhysicsBody, instanceIndex?: number): PhysicsMassProperties {
    return copyOf(instanceAt(body, instanceIndex).shapeMass);
  }

  setMassProperties(body: PhysicsBody, given: PhysicsMassProperties, instanceIndex?: number): void {
    const mass = copyOf(given);
    for (const instance of this.toEdit(body, instanceIndex)) instance.change({ mass });
  }

  getMassProperties(body: PhysicsBody, instanceIndex?: number): PhysicsMassProperties {
    return instanceAt(body, instanceIndex).mass;
  }

  /** @internal The instances that a setter changes, if it may. */
  protected toEdit(body: PhysicsBody, instanceIndex?: number): BodyInstance[] {
    this.simulation.refuseOutsideRules();
    return instancesOf(body, instanceIndex);
  }
}

function checked(type: PhysicsMotionType): PhysicsMotionType {
  return choice("the motion type", type, PhysicsMotionType.DYNAMIC);
}
