// A game that does, by the throw of dice, everything that a rollback or a late join must follow.

import * as B from "@babylonjs/core";

import type { SamestepPlugin } from "../../src/babylon/index.js";
import { ANIMATED, at, DYNAMIC, type Stage, STATIC, turn, v } from "./stage.js";

const { BOX, SPHERE, CONVEX_HULL, MESH } = B.PhysicsShapeType;
const { DISABLED, TELEPORT, ACTION } = B.PhysicsPrestepType;
const { ANGULAR_X } = B.PhysicsConstraintAxis;

function meshOf(name: string, scene: B.Scene): B.Mesh {
  if (name === "toy rock") return B.CreatePolyhedron(name, { size: 0.4 }, scene);
  if (name === "toy ring") return B.CreateTorus(name, { thickness: 0.3, tessellation: 3 }, scene);
  return B.CreateBox(name, { size: 0.6 }, scene);
}

export class Arena {
  readonly #stage: Stage<SamestepPlugin>;
  readonly #shared: B.PhysicsShape;
  readonly #rack: B.PhysicsShape;
  readonly #wall: B.PhysicsBody;
  readonly #paddle: B.PhysicsBody;
  /** It is carried by the paddle's node. */
  readonly #aura: B.PhysicsBody;
  readonly #hinge: B.Physics6DoFConstraint;

  constructor(stage: Stage<SamestepPlugin>) {
    const { scene, plugin } = (this.#stage = stage);
    stage.floor();
    this.#shared = stage.ball(0.4);
    this.#rack = new B.PhysicsShapeContainer(scene);
    this.#rack.addChild(stage.box());
    const askew = Object.assign(stage.node(v(3, 0.5)), { rotationQuaternion: turn(v(0, 1), 0.3) });
    this.#wall = stage.body(STATIC, askew, this.#rack);
    const zone = stage.box(v(3, 1, 3));
    zone.isTrigger = true;
    stage.body(STATIC, v(0, 1.5), zone);
    const wheel = stage.body(DYNAMIC, v(-4, 3));
    this.#hinge = new B.Physics6DoFConstraint({ pivotA: v(0, -2) }, [], scene);
    this.#hinge.setAxisMotorType(ANGULAR_X, B.PhysicsConstraintMotorType.VELOCITY);
    this.#hinge.setAxisMotorMaxForce(ANGULAR_X, 50);
    stage.body(STATIC, v(-4, 5)).addConstraint(wheel, this.#hinge);
    for (let x = -2; x < 3; x++) at(this.createNode("toy box").physicsBody ?? wheel).set(x, 1, 0);
    this.#paddle = stage.body(ANIMATED, v(-3, 0.5));
    this.#paddle.setPrestepType(ACTION);
    this.#aura = stage.body(ANIMATED, v(0, 0, 1.1));
    this.#aura.disableSync = true;
    for (const body of [this.#aura, stage.body(DYNAMIC, v(0, 2))]) {
      [body.transformNode.parent, body.disablePreStep] = [this.#paddle.transformNode, false];
    }
    this.createNode("bullet", v(0, 20));
    plugin.onTriggerCollisionObservable.add(({ collider, type }) => {
      if (type === B.PhysicsEventType.TRIGGER_ENTERED) collider.setAngularVelocity(v(0, 2));
    });
  }

  readonly createNode = (name: string, position = v(0, 9)): B.TransformNode => {
    const { scene } = this.#stage;
    const mesh = meshOf(name, scene);
    mesh.position.copyFrom(position);
    const type = {
      "toy box": BOX,
      "toy rock": CONVEX_HULL,
      "toy ring": MESH,
      "toy ball": this.#shared,
    }[name];
    const options = { mass: 0.7, startAsleep: name === "toy rock" };
    const { body } = new B.PhysicsAggregate(mesh, type ?? SPHERE, options, scene);
    body.disablePreStep = name !== "toy box";
    if (name !== "bullet") return mesh;
    body.setLinearVelocity(v(1, -15));
    body.setCollisionCallbackEnabled(true);
    body.getCollisionObservable().addOnce(() => mesh.dispose());
    return mesh;
  };

  act(dice: number): void {
    let seed = Math.imul(dice, 0x9e3779b1) >>> 0;
    const roll = (sides: number) => (seed = (seed * 16807 + 1) % 2147483647) % sides;
    const { plugin, scene } = this.#stage;
    const toys = plugin.world
      .bodyIds()
      .flatMap((id) => plugin.bodyOf(id) ?? [])
      .filter(({ transformNode }) => transformNode.name.startsWith("toy"));
    const [toy, other] = [toys[roll(99) % toys.length], toys[roll(99) % toys.length]];
    const spot = v(roll(40) / 10 - 2, 2 + roll(20) / 10, roll(20) / 10 - 1);
    const name = ["toy box", "toy ball", "toy rock", "toy ring", "bullet", "bullet"][roll(6)] ?? "";
    at(this.#paddle).x += roll(4) / 50;
    if (roll(3) === 0) this.createNode(name, spot);
    if (!toy || !other) return;
    const deeds = [
      () => toy.transformNode.dispose(),
      () => toy.dispose(),
      () => {
        const size = 0.3 + roll(9) / 10;
        toy.shape = this.#stage.box(v(size, size, size));
        toy.transformNode.scaling.setAll(size / 0.6);
      },
      () => (toy.shape = this.#shared),
      () => toy.setMassProperties({ mass: 0.1 + roll(9), centerOfMass: v(0, 0.1) }),
      () => toy.setMotionType([STATIC, ANIMATED, DYNAMIC, DYNAMIC][roll(4)] ?? DYNAMIC),
      () => toy.setGravityFactor(roll(4) / 3),
      () => toy.setPrestepType([DISABLED, TELEPORT, ACTION][roll(3)] ?? DISABLED),
      () => toy.disablePreStep || at(toy).copyFrom(spot),
      () => toy.shape && (toy.shape.density = 100 + roll(900)),
      () => toy.shape && (toy.shape.isTrigger = roll(3) === 0),
      () => toy !== other && toy.addConstraint(other, new B.DistanceConstraint(2, scene)),
      () => plugin.constraintsOf(toy)[0]?.dispose(),
      () => plugin.constraintsOf(toy).map((rod) => (rod.isEnabled = !rod.isEnabled)),
      () => (this.#shared.material = { restitution: roll(9) / 10 }),
      () => this.#rack.addChild(this.#stage.ball(0.3), v(0, roll(20) / 10)),
      () => this.#rack.getNumChildren() > 1 && this.#rack.removeChild(0),
      () => (this.#wall.disablePreStep = !this.#wall.disablePreStep),
      () => this.#wall.disablePreStep || (at(this.#wall).z += 0.1),
      () => (at(this.#aura).y += 0.1),
      () => this.#hinge.setAxisMotorTarget(ANGULAR_X, roll(9)),
      () => (this.#hinge.isEnabled = !this.#hinge.isEnabled),
    ];
    deeds[roll(deeds.length)]?.();
  }
}

/** What can be seen of the bodies, to the millimetre. */
export function picture(scene: B.Scene): string[] {
  const bodies = (scene.getPhysicsEngine() as B.PhysicsEngineV2).getBodies();
  const lines = bodies.map((body) => {
    const { name, position, scaling } = body.transformNode;
    const numbers = [...position.asArray(), scaling.x].map((it) => Math.round(1000 * it));
    const facts = [body.transformNode.isEnabled(), body.getMotionType(), body.shape?.type];
    // Physics never writes these nodes, and rules may read them.
    const exact = body.disableSync ? [position, body.transformNode.rotationQuaternion] : [];
    return [name, ...numbers, ...facts, ...exact.flatMap((it) => it?.asArray() ?? [])].join(" ");
  });
  return lines.sort();
}
