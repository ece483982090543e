export { type EngineSource, loadEngine } from "./load.js";
export { bodyIndex, POSE_STRIDE, PoseState } from "./poses.js";

// Only the engine makes these, so they are exported as types.
export type { Body, BodyView } from "./body.js";
export type { Character, CharacterView } from "./character.js";
export type { Clock, ClockDef, Frame } from "./clock.js";
export type { Engine } from "./engine.js";
export type { QuatMath, Vec3Math } from "./math.js";
export type { Replay, ReplayInfo } from "./replay.js";
export type { BowlingOptions, GltfOptions, Scene, SceneName, SceneOptions } from "./scene.js";
export type { Decomposition, DecompositionOptions, Shape } from "./shape.js";
export type { Vehicle, VehicleView } from "./vehicle.js";
export type { Checkpoint, World } from "./world.js";
export type { WorldView } from "./world-view.js";

export type * from "./types/characters.js";
export type * from "./types/definitions.js";
export type * from "./types/math.js";
export type * from "./types/reports.js";
export type * from "./types/vehicles.js";
