import { BoundingBox } from "@babylonjs/core/Culling/boundingBox.js";
import { Quaternion, Vector3 } from "@babylonjs/core/Maths/math.vector.js";
import {
  type PhysicsShapeParameters,
  PhysicsShapeType,
} from "@babylonjs/core/Physics/v2/IPhysicsEnginePlugin.js";
import type { PhysicsMaterial } from "@babylonjs/core/Physics/v2/physicsMaterial.js";
import type { PhysicsShape } from "@babylonjs/core/Physics/v2/physicsShape.js";

import { Engine } from "../../engine.js";
import { finite, inRange, invalid } from "../check.js";
import { Pose } from "../pose.js";
import { Form } from "../shape/form.js";
import { completed } from "../shape/material.js";
import { buildPiece } from "../shape/piece.js";
import { boundsOf } from "../shape/triangles.js";
import { Simulation } from "../simulation.js";

/** In kg/m³. */
const MAX_DENSITY = 1e12;

/** The methods that `PhysicsShape` calls. */
export abstract class ShapeMethods {
  /** @internal */
  protected readonly simulation: Simulation;

  /** @param engine The result of `await loadEngine()`. */
  constructor(engine: Engine) {
    if (!(engine instanceof Engine)) {
      throw invalid("the plugin's engine", engine, "the result of `await loadEngine()`");
    }
    this.simulation = new Simulation(engine);
  }

  initShape(shape: PhysicsShape, type: PhysicsShapeType, options: PhysicsShapeParameters): void {
    const { engine } = this.simulation;
    const piece =
      type === PhysicsShapeType.CONTAINER ? undefined : buildPiece(engine, type, options);
    shape._pluginData = new Form(engine, shape, type, piece);
  }

  /** Bodies and containers that have the shape keep it. */
  disposeShape(shape: PhysicsShape): void {
    shape._pluginData = undefined;
  }

  getShapeType(shape: PhysicsShape): PhysicsShapeType {
    return Form.of(shape).type;
  }

  setShapeFilterMembershipMask(shape: PhysicsShape, mask: number): void {
    Form.of(shape).change({ membershipMask: bits(mask) });
  }

  getShapeFilterMembershipMask(shape: PhysicsShape): number {
    return Form.of(shape).membershipMask;
  }

  setShapeFilterCollideMask(shape: PhysicsShape, mask: number): void {
    Form.of(shape).change({ collideMask: bits(mask) });
  }

  getShapeFilterCollideMask(shape: PhysicsShape): number {
    return Form.of(shape).collideMask;
  }

  setMaterial(shape: PhysicsShape, material: PhysicsMaterial): void {
    Form.of(shape).change({ material: completed(material) });
  }

  getMaterial(shape: PhysicsShape): PhysicsMaterial {
    return { ...Form.of(shape).material };
  }

  setDensity(shape: PhysicsShape, density: number): void {
    Form.of(shape).change({ density: inRange("density", density, 0, MAX_DENSITY) });
  }

  getDensity(shape: PhysicsShape): number {
    return Form.of(shape).density;
  }

  setTrigger(shape: PhysicsShape, isTrigger: boolean): void {
    Form.of(shape).change({ isTrigger });
  }

  addChild(
    shape: PhysicsShape,
    child: PhysicsShape,
    translation = Vector3.Zero(),
    rotation = Quaternion.Identity(),
    scale = Vector3.One(),
  ): void {
    const pose = new Pose(
      finite("the child's translation", translation).clone(),
      finite("the child's rotation", rotation).normalizeToNew(),
    );
    Form.of(shape).addChild(Form.of(child), pose, finite("the child's scale", scale).clone());
  }

  removeChild(shape: PhysicsShape, childIndex: number): void {
    Form.of(shape).removeChild(childIndex);
  }

  getNumChildren(shape: PhysicsShape): number {
    return Form.of(shape).children.length;
  }

  getBoundingBox(shape: PhysicsShape): BoundingBox {
    return new BoundingBox(...boundsOf(Form.of(shape).triangles().vertices));
  }
}

function bits(mask: number): number {
  if (Number.isInteger(mask)) return mask | 0;
  throw invalid("a filter mask", mask, "a whole number");
}
