// Undoes what Babylon does to a `PhysicsBody` behind the plugin's back.

import type { PhysicsBody } from "@babylonjs/core/Physics/v2/physicsBody.js";
import type { PhysicsEngine } from "@babylonjs/core/Physics/v2/physicsEngine.js";

import { type BodyInstance, instancesOf } from "../body/instance.js";
import { ThinInstanceBinding } from "../body/transform-binding.js";

function giveInstances(body: PhysicsBody, instances: BodyInstance[]): void {
  const isThin = instances[0]?.sync.binding instanceof ThinInstanceBinding;
  body._pluginData = isThin ? undefined : instances[0];
  body._pluginDataInstances = isThin ? [...instances] : [];
}

/** The reverse of `PhysicsBody.dispose`. */
export function undispose(body: PhysicsBody, instances: BodyInstance[]): void {
  giveInstances(body, instances);
  if (!body.isDisposed) return;
  const node = body.transformNode;
  const _nodeDisposeObserver = node.onDisposeObservable.add(() => body.dispose());
  const _shape = instances[0]?.setup.pluginShape?.shape ?? null;
  Object.assign(body, { _isDisposed: false, _nodeDisposeObserver, _shape });
  node.physicsBody = body;
  (node.getScene().getPhysicsEngine() as PhysicsEngine).addBody(body);
}

/** Gives what undoes the coming `updateBodyInstances`, and the mesh's count that led to it. */
export function listsMemento(body: PhysicsBody): () => void {
  const [instances, count] = [[...instancesOf(body)], body.numInstances];
  return () => {
    giveInstances(body, instances);
    Object.assign(body.transformNode, { thinInstanceCount: count });
  };
}
