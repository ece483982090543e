import type * as wasm from "../wasm/samestep.js";
import { Shape } from "./shape.js";
import type { Gait, GaitDef } from "./types/characters.js";
import type {
  BodyId,
  BodyKind,
  Collider,
  ColliderDef,
  Locks,
  MassDef,
  MassProperties,
} from "./types/definitions.js";
import type { Pose, PoseLike, Quat, QuatLike, Vec3, Vec3Like } from "./types/math.js";
import type { Bounds, Contact } from "./types/reports.js";
import type { Wheel, WheelDef } from "./types/vehicles.js";

type Property = Parameters<wasm.World["get"]>[1];

/** A body of a world that cannot be changed, such as a replay's. */
export type BodyView = Readonly<Omit<Body, Edit>>;

type Edit = `apply${string}` | `${string}Collider` | "driveTo" | "release" | "takeOver" | "wake";

/**
 * A live view of one body. Properties give copies, so assign whole values: `body.position = [..]`.
 * Everything throws while the body does not exist.
 */
export class Body {
  readonly id: BodyId;
  readonly #world: () => wasm.World;

  /** @internal */
  constructor(world: () => wasm.World, id: BodyId) {
    this.#world = world;
    this.id = id;
  }

  get kind(): BodyKind {
    return this.#get("kind") as BodyKind;
  }
  set kind(value: BodyKind) {
    this.#set("kind", value);
  }

  get name(): string {
    return this.#get("name") as string;
  }
  set name(value: string) {
    this.#set("name", value);
  }

  /** Setting it is a teleport, which pushes nothing aside. */
  get pose(): Pose {
    return this.#get("pose") as Pose;
  }
  set pose(value: PoseLike) {
    this.#set("pose", value);
  }

  /** {@link pose}, with the position read in 64 bits. Setting either keeps all 64. */
  get exactPose(): Pose {
    return this.#get("exactPose") as Pose;
  }
  set exactPose(value: PoseLike) {
    this.#set("exactPose", value);
  }

  /** Of its origin. It is read rounded to 32 bits. */
  get position(): Vec3 {
    return this.#get("position") as Vec3;
  }
  set position(value: Vec3Like) {
    this.#set("position", value);
  }

  /** {@link position}, read in 64 bits. Setting either keeps all 64. */
  get exactPosition(): Vec3 {
    return this.#get("exactPosition") as Vec3;
  }
  set exactPosition(value: Vec3Like) {
    this.#set("exactPosition", value);
  }

  get rotation(): Quat {
    return this.#get("rotation") as Quat;
  }
  set rotation(value: QuatLike) {
    this.#set("rotation", value);
  }

  /** Of the centre of mass, in m/s in world space. */
  get linearVelocity(): Vec3 {
    return this.#get("linearVelocity") as Vec3;
  }
  set linearVelocity(value: Vec3Like) {
    this.#set("linearVelocity", value);
  }

  /** In rad/s in world space. */
  get angularVelocity(): Vec3 {
    return this.#get("angularVelocity") as Vec3;
  }
  set angularVelocity(value: Vec3Like) {
    this.#set("angularVelocity", value);
  }

  /** In kg. Zero means infinite. */
  get mass(): number {
    return this.#get("mass") as number;
  }
  set mass(value: number) {
    this.#set("mass", value);
  }

  /** The mass properties that were given. Setting it replaces all of them. */
  get massDef(): MassDef {
    return this.#get("massDef") as MassDef;
  }
  set massDef(value: MassDef) {
    this.#set("massDef", value);
  }

  get gravityFactor(): number {
    return this.#get("gravityFactor") as number;
  }
  set gravityFactor(value: number) {
    this.#set("gravityFactor", value);
  }

  get linearDamping(): number {
    return this.#get("linearDamping") as number;
  }
  set linearDamping(value: number) {
    this.#set("linearDamping", value);
  }

  get angularDamping(): number {
    return this.#get("angularDamping") as number;
  }
  set angularDamping(value: number) {
    this.#set("angularDamping", value);
  }

  get locks(): Locks {
    return this.#get("locks") as Locks;
  }
  set locks(value: Locks) {
    this.#set("locks", value);
  }

  get maxSpeed(): number {
    return this.#get("maxSpeed") as number;
  }
  set maxSpeed(value: number) {
    this.#set("maxSpeed", value);
  }

  get maxSpin(): number {
    return this.#get("maxSpin") as number;
  }
  set maxSpin(value: number) {
    this.#set("maxSpin", value);
  }

  get canSleep(): boolean {
    return this.#get("canSleep") as boolean;
  }
  set canSleep(value: boolean) {
    this.#set("canSleep", value);
  }

  get userData(): bigint {
    return this.#get("userData") as bigint;
  }
  set userData(value: number | bigint) {
    this.#set("userData", value);
  }

  /**
   * While switched off it costs nothing, meets nothing and is seen by no query, and its joints hold
   * nothing. It keeps its id, pose and velocity, which can be set meanwhile.
   */
  get isEnabled(): boolean {
    return this.#get("isEnabled") as boolean;
  }
  set isEnabled(value: boolean) {
    this.#set("isEnabled", value);
  }

  /** A body with one is a character. Taking it away leaves the rotation locked: see {@link locks}. */
  get gait(): Gait | undefined {
    return this.#get("gait") as Gait | undefined;
  }
  set gait(value: GaitDef | undefined) {
    this.#set("gait", value);
  }

  /** A body with any is a vehicle. An index that remains keeps its controls, angle and spin. */
  get wheels(): Wheel[] {
    return this.#get("wheels") as Wheel[];
  }
  set wheels(value: readonly WheelDef[]) {
    this.#set("wheels", value);
  }

  /** In 64 bits. */
  get worldCenterOfMass(): Vec3 {
    return this.#get("worldCenterOfMass") as Vec3;
  }

  /** Around its colliders, sensors too. There are none without colliders, or with a plane. */
  get bounds(): Bounds | undefined {
    return this.#get("bounds") as Bounds | undefined;
  }

  /** The mass properties in force. */
  get massProperties(): MassProperties {
    return this.#get("massProperties") as MassProperties;
  }

  get isAsleep(): boolean {
    return this.#get("isAsleep") as boolean;
  }

  /** Such a body is out of play until it gets a pose inside the bounds. */
  get isOutOfBounds(): boolean {
    return this.#get("isOutOfBounds") as boolean;
  }

  /** Copies of its colliders. When they are replaced, an index that remains keeps its contacts. */
  get colliders(): Collider[] {
    const colliders = this.#get("colliders") as (Omit<Collider, "shape"> & { shape: wasm.Shape })[];
    return colliders.map((collider) => ({ ...collider, shape: new Shape(collider.shape) }));
  }
  set colliders(value: readonly ColliderDef[]) {
    this.#set("colliders", value);
  }

  /** The velocity of the point of it that is at this point in the world, in m/s. */
  velocityAt(point: Vec3Like): Vec3 {
    return this.#world().velocity_at(this.id, point) as Vec3;
  }

  /** Those of the world's contacts that it is in, as `a` or as `b`. It costs only what they do. */
  contacts(): Contact[] {
    return this.#get("contacts") as Contact[];
  }

  /** Where to draw it, between the last tick but one (0) and the last (1). */
  interpolatedPose(alpha: number): Pose {
    return this.#world().interpolated_pose(this.id, alpha, false) as Pose;
  }

  /** {@link interpolatedPose}, with the position in 64 bits. */
  exactInterpolatedPose(alpha: number): Pose {
    return this.#world().interpolated_pose(this.id, alpha, true) as Pose;
  }

  /** Pushes during the next step, in N, at a point in world space or else the centre of mass. */
  applyForce(force: Vec3Like, point?: Vec3Like): void {
    this.#world().apply_force(this.id, force, point);
  }

  /** Turns during the next step, in N·m. */
  applyTorque(torque: Vec3Like): void {
    this.#world().apply_torque(this.id, torque);
  }

  /** Strikes now, in N·s, at a point in world space or else the centre of mass. */
  applyImpulse(impulse: Vec3Like, point?: Vec3Like): void {
    this.#world().apply_impulse(this.id, impulse, point);
  }

  /** Spins now, in N·m·s. */
  applyAngularImpulse(impulse: Vec3Like): void {
    this.#world().apply_angular_impulse(this.id, impulse);
  }

  /** Moves a kinematic body there in the next step, pushing others. Missing parts stay as now. */
  driveTo(target: PoseLike): void {
    this.#world().drive_to(this.id, target);
  }

  /** Hands a kinematic body to physics, with its velocity. */
  release(): void {
    this.#world().release(this.id);
  }

  /** Makes it kinematic again. */
  takeOver(): void {
    this.#world().take_over(this.id);
  }

  /** Wakes it and its island. */
  wake(): void {
    this.#world().wake(this.id);
  }

  /** Adds a collider, and gives its index. */
  addCollider(collider: ColliderDef): number {
    return this.#world().add_collider(this.id, collider);
  }

  /** Replaces a collider. */
  setCollider(index: number, collider: ColliderDef): void {
    this.#world().set_collider(this.id, index, collider);
  }

  /** Removes a collider. Later ones move down. */
  removeCollider(index: number): void {
    this.#world().remove_collider(this.id, index);
  }

  #get(property: Property): unknown {
    return this.#world().get(this.id, property);
  }

  #set(property: Property, value: unknown): void {
    this.#world().set(this.id, property, value);
  }
}
