import { BoundingBox } from "@babylonjs/core/Culling/boundingBox.js";
import { Quaternion, Vector3 } from "@babylonjs/core/Maths/math.vector.js";
import {
  type PhysicsShapeParameters,
  PhysicsShapeType,
} from "@babylonjs/core/Physics/v2/IPhysicsEnginePlugin.js";
import type { PhysicsMaterial } from "@babylonjs/core/Physics/v2/physicsMaterial.js";
import type { PhysicsShape } from "@babylonjs/core/Physics/v2/physicsShape.js";

import { Engine } from "../../engine.js";
import { finite, inRange, invalid, withoutNulls } from "../check.js";
import { Pose } from "../pose.js";
import { buildChildShape } from "../shape/child-shape.js";
import { completed } from "../shape/material.js";
import { PluginShape } from "../shape/shape.js";
import { boundsOf } from "../shape/triangles.js";
import { Simulation } from "../simulation.js";

/** In kg/m³. It is far above any material's, so only a mistake reaches it. */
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
    const { shapeMaker } = this.simulation;
    const childShape =
      type === PhysicsShapeType.CONTAINER
        ? undefined
        : buildChildShape(shapeMaker, type, withoutNulls(options));
    const pluginShape = new PluginShape(this.simulation, shape, type, childShape);
    this.simulation.unusedShapes.add(pluginShape);
  }

  disposeShape(shape: PhysicsShape): void {
    if (shape._pluginData instanceof PluginShape) shape._pluginData.dispose();
  }

  getShapeType(shape: PhysicsShape): PhysicsShapeType {
    return PluginShape.of(shape).type;
  }

  setShapeFilterMembershipMask(shape: PhysicsShape, mask: number): void {
    PluginShape.of(shape).change({ membershipMask: bits(mask) });
  }

  getShapeFilterMembershipMask(shape: PhysicsShape): number {
    return PluginShape.of(shape).traits.membershipMask;
  }

  setShapeFilterCollideMask(shape: PhysicsShape, mask: number): void {
    PluginShape.of(shape).change({ collideMask: bits(mask) });
  }

  getShapeFilterCollideMask(shape: PhysicsShape): number {
    return PluginShape.of(shape).traits.collideMask;
  }

  setMaterial(shape: PhysicsShape, material: PhysicsMaterial): void {
    PluginShape.of(shape).change({ material: completed(material) });
  }

  getMaterial(shape: PhysicsShape): PhysicsMaterial {
    return { ...PluginShape.of(shape).traits.material };
  }

  setDensity(shape: PhysicsShape, density: number): void {
    PluginShape.of(shape).change({ density: inRange("density", density, 0, MAX_DENSITY) });
  }

  getDensity(shape: PhysicsShape): number {
    return PluginShape.of(shape).traits.density;
  }

  setTrigger(shape: PhysicsShape, isTrigger: boolean): void {
    PluginShape.of(shape).change({ isTrigger });
  }

  addChild(
    shape: PhysicsShape,
    child: PhysicsShape,
    translation?: Vector3 | null,
    rotation?: Quaternion | null,
    scale?: Vector3 | null,
  ): void {
    const pose = new Pose(
      finite("the child's translation", translation ?? Vector3.Zero()).clone(),
      finite("the child's rotation", rotation ?? Quaternion.Identity()).normalizeToNew(),
    );
    PluginShape.of(shape).addChild({
      pluginShape: PluginShape.of(child),
      pose,
      scale: finite("the child's scale", scale ?? Vector3.One()).clone(),
    });
  }

  removeChild(shape: PhysicsShape, childIndex: number): void {
    PluginShape.of(shape).removeChild(childIndex);
  }

  getNumChildren(shape: PhysicsShape): number {
    return PluginShape.of(shape).children.length;
  }

  getBoundingBox(shape: PhysicsShape): BoundingBox {
    return new BoundingBox(...boundsOf(PluginShape.of(shape).triangles().vertices));
  }
}

function bits(mask: number): number {
  if (Number.isInteger(mask)) return mask | 0;
  throw invalid("a filter mask", mask, "a whole number");
}
