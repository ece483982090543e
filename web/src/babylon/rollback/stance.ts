// What a game changes on a body or its node without the plugin being told. It is looked for at each
// mark.

import type { Vector3 } from "@babylonjs/core/Maths/math.vector.js";
import type { PhysicsPrestepType } from "@babylonjs/core/Physics/v2/IPhysicsEnginePlugin.js";

import type { BodyInstance } from "../body/instance.js";
import { Pose } from "../pose.js";

export interface Stance {
  prestep: PhysicsPrestepType;
  disableSync: boolean;
  isDriven: boolean;
  isUpright: boolean;
  /** The node's own, when the body last got a shape. */
  scaling: Vector3;
  /** The node's own, if physics never writes it. The engine's pose is rounded, so it would not do. */
  local?: Pose;
  /** The state of its character controller. */
  character?: string;
}

function localPoseOf({ body }: BodyInstance): Pose | undefined {
  if (!body.disableSync || body.numInstances > 0) return undefined;
  const { position, rotationQuaternion } = body.transformNode;
  return new Pose(position, rotationQuaternion ?? undefined);
}

/** The body's stance now. It is the `last` itself if nothing has changed. */
export function stanceOf(instance: BodyInstance, last?: Stance): Stance {
  const { body, sync, isReshaped } = instance;
  const [prestep, { disableSync }] = [body.getPrestepType(), body];
  // A node that its body does not follow may be moved for show.
  const isTied = !body.disablePreStep || sync.hasJumped;
  const local = isTied ? localPoseOf(instance) : undefined;
  const { isDriven, isUpright } = sync;
  const character = instance.character?.text;
  const isSame =
    last?.prestep === prestep &&
    last.character === character &&
    last.disableSync === disableSync &&
    last.isDriven === isDriven &&
    last.isUpright === isUpright &&
    !isReshaped &&
    (!local || last.local?.equals(local));
  if (isSame) return last;
  const scaling = last && !isReshaped ? last.scaling : body.transformNode.scaling.clone();
  return {
    prestep,
    disableSync,
    isDriven,
    isUpright,
    scaling,
    local: localPoseOf(instance)?.clone(),
    character,
  };
}

export function takeStance({ body, sync }: BodyInstance, stance: Stance, last?: Stance): void {
  const { prestep, disableSync, isDriven, isUpright, scaling, local } = stance;
  const node = body.transformNode;
  body.setPrestepType(prestep);
  body.disableSync = disableSync;
  [sync.isDriven, sync.isUpright] = [isDriven, isUpright];
  if (!last?.scaling.equals(scaling)) node.scaling.copyFrom(scaling);
  if (!local || last?.local?.equals(local)) return;
  node.position.copyFrom(local.position);
  node.rotationQuaternion?.copyFrom(local.rotation);
  node.markAsDirty();
}
