// A PhysicsCharacterController keeps its position, velocity and contacts to itself. They become a
// part of its body's stance, so they are rolled back, compared and sent to late joiners with that.

import { Matrix, type Vector3 } from "@babylonjs/core/Maths/math.vector.js";
import type { PhysicsCharacterController } from "@babylonjs/core/Physics/v2/characterController.js";
import { PhysicsMotionType } from "@babylonjs/core/Physics/v2/IPhysicsEnginePlugin.js";
import type { PhysicsBody } from "@babylonjs/core/Physics/v2/physicsBody.js";
import type { PhysicsShape } from "@babylonjs/core/Physics/v2/physicsShape.js";
import type { Scene } from "@babylonjs/core/scene.js";

import type { BodyId } from "../../types/definitions.js";
import { type BodyInstance, instanceAt } from "../body/instance.js";
import { fromText, toText } from "../match/text.js";
import { isVector } from "../pose.js";
import type { Simulation } from "../simulation.js";

/** The private fields of Babylon 9.37's controller that are more than a number or a vector. */
interface Internals {
  _body: PhysicsBody;
  _shape: PhysicsShape | null;
  _shapeOptions: { shape?: PhysicsShape };
  _scene: Scene;
  _manifold: { bodyB: BodyInstance }[];
  /** Where each animated body that it touches last was, by the `uniqueId` of its node. */
  _bodyPositionTracking: Map<number, { prevWorldMatrix: Matrix; frameId: number }>;
}

interface State {
  fields: Record<string, number | boolean | Vector3>;
  shapeOptions: object;
  contacts: { bodyB: BodyId }[];
  platforms: [id: BodyId, tick: number, matrix: number[]][];
}

export class PluginCharacter {
  /** The animated bodies that it has met, by the `uniqueId` of their nodes. */
  readonly #platforms = new Map<number, BodyInstance>();

  private constructor(
    private readonly simulation: Simulation,
    private readonly controller: Internals,
  ) {}

  static adopt(simulation: Simulation, given: PhysicsCharacterController): void {
    if (simulation.world.standIn) {
      throw new Error("the scene is in a match; make character controllers before plugin.rules");
    }
    const controller = given as unknown as Internals;
    controller._scene = countingTicks(controller._scene, simulation);
    instanceAt(controller._body).character = new PluginCharacter(simulation, controller);
  }

  /** Call it for each body that one of its queries finds. */
  meet(id: BodyId): void {
    const instance = this.simulation.instances.get(id);
    if (!instance || !this.simulation.inTick) return;
    const node = instance.body.transformNode;
    // The controller reads this matrix, which Babylon would keep from the last frame.
    node.computeWorldMatrix(true);
    if (instance.setup.motionType !== PhysicsMotionType.ANIMATED) return;
    this.#platforms.set(node.uniqueId, instance);
  }

  /** Equal states give equal text. */
  get text(): string {
    const { controller } = this;
    const isPlain = ([, value]: [string, unknown]) =>
      typeof value === "number" || typeof value === "boolean" || isVector(value);
    const state: State = {
      fields: Object.fromEntries(Object.entries(controller).filter(isPlain)),
      shapeOptions: { ...controller._shapeOptions, shape: undefined },
      contacts: controller._manifold
        .filter(({ bodyB }) => !bodyB.isRemoved)
        .map((contact) => ({ ...contact, bodyB: contact.bodyB.native.id })),
      platforms: this.#recentPlatforms(),
    };
    return toText(state);
  }

  /** Call it once every body is as it was when the text was taken. */
  assume(text: string | undefined): void {
    if (text === undefined) return;
    const [{ controller }, { instances }] = [this, this.simulation];
    const { fields, shapeOptions, contacts, platforms } = fromText(text) as State;
    for (const [key, value] of Object.entries(fields)) {
      const own: unknown = Reflect.get(controller, key);
      // The game may have kept what `getPosition` gave it.
      if (isVector(own) && isVector(value)) own.copyFrom(value);
      else Reflect.set(controller, key, value);
    }
    controller._shape = controller._body.shape;
    controller._shapeOptions = { ...shapeOptions, shape: controller._shapeOptions.shape };
    controller._manifold = contacts.flatMap((contact) => {
      const bodyB = instances.get(contact.bodyB);
      return bodyB ? [{ ...contact, bodyB }] : [];
    });
    controller._bodyPositionTracking.clear();
    for (const [id, frameId, matrix] of platforms) {
      const instance = instances.get(id);
      if (!instance) continue;
      const { uniqueId } = instance.body.transformNode;
      this.#platforms.set(uniqueId, instance);
      const prevWorldMatrix = Matrix.FromArray(matrix);
      controller._bodyPositionTracking.set(uniqueId, { prevWorldMatrix, frameId });
    }
  }

  /** The controller makes no use of where a platform was before the last tick. */
  #recentPlatforms(): State["platforms"] {
    const recent: State["platforms"] = [];
    for (const [uniqueId, instance] of this.#platforms) {
      const last = this.controller._bodyPositionTracking.get(uniqueId);
      if (last && !instance.isRemoved && last.frameId + 1 >= this.simulation.world.tick) {
        recent.push([instance.native.id, last.frameId, [...last.prevWorldMatrix.m]]);
      } else {
        this.#platforms.delete(uniqueId);
      }
    }
    return recent.sort(([a], [b]) => a - b);
  }
}

/** The scene as a controller sees it: one that is moved in ticks takes them for frames. */
function countingTicks(scene: Scene, simulation: Simulation): Scene {
  return Object.create(scene, {
    getFrameId: { value: () => (simulation.inTick ? simulation.world.tick : scene.getFrameId()) },
    deltaTime: { get: () => (simulation.inTick ? 1000 / simulation.tickRate : scene.deltaTime) },
  }) as Scene;
}
