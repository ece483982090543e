// Babylon cannot bring back a mesh that has been disposed. So while a rollback may yet undo it, the
// `dispose` of a body's node, or of one above it, only disposes the bodies and hides the node.

import type { TransformNode } from "@babylonjs/core/Meshes/transformNode.js";
import { UniqueIdGenerator } from "@babylonjs/core/Misc/uniqueIdGenerator.js";
import type { Node } from "@babylonjs/core/node.js";
import type { PhysicsBody } from "@babylonjs/core/Physics/v2/physicsBody.js";
import type { Scene } from "@babylonjs/core/scene.js";

import type { Simulation } from "../simulation.js";
import type { History } from "./history.js";

type DisposeArguments = Parameters<Node["dispose"]>;

interface Hiding {
  wasEnabled: boolean;
  dispose(): void;
}

export class NodeKeeper {
  /** Those that are never really disposed, since a match may come back to its start. */
  readonly kept = new Set<Node>();
  readonly #simulation: Simulation;
  readonly #history: History;
  readonly #guarded = new WeakSet<Node>();
  readonly #hidden = new Map<Node, Hiding>();
  #scene: Scene | undefined;

  constructor(simulation: Simulation) {
    this.#simulation = simulation;
    this.#history = simulation.history;
  }

  /** Nodes that are made from now on have a higher `uniqueId` than this. */
  newestId(): number {
    // A development server may give the game another copy of Babylon, with a counter of its own.
    return this.#scene?.getUniqueId() ?? UniqueIdGenerator.UniqueId;
  }

  /** Takes the scene that the nodes are in. */
  enter(scene: Scene): void {
    if (this.#scene) return;
    this.#scene = scene;
    // A scene disposes its nodes before its physics, and must not find them put off.
    scene.onDisposeObservable.add(() => this.#simulation.dispose());
  }

  /** Has the node and those above it put off their disposal while there is history. */
  guard(first: Node): void {
    this.enter(first.getScene());
    for (const node of lineOf(first)) {
      if (this.#guarded.has(node)) continue;
      this.#guarded.add(node);
      const [dispose, isDisposed] = [node.dispose.bind(node), node.isDisposed.bind(node)];
      const disposeOnce = (given: DisposeArguments) => {
        if (!isDisposed()) dispose(...given);
      };
      node.isDisposed = () => isDisposed() || lineOf(node).some((it) => this.#hidden.has(it));
      node.dispose = (...given: DisposeArguments) => {
        if (bodiesUnder(node, given[0]).length > 0) this.#simulation.refuseOutsideRules();
        if (this.#history.isRecording) this.#putOff(node, given[0], () => disposeOnce(given));
        else disposeOnce(given);
      };
    }
  }

  /** Those of the kept nodes that count as disposed. */
  get hiddenKept(): Node[] {
    return [...this.#hidden.keys()].filter((node) => this.kept.has(node));
  }

  hide(node: Node, dispose = () => node.dispose()): void {
    if (this.#hidden.has(node)) return;
    this.#hidden.set(node, { wasEnabled: node.isEnabled(false), dispose });
    node.setEnabled(false);
  }

  unhide(node: Node): void {
    const hiding = this.#hidden.get(node);
    if (hiding) node.setEnabled(hiding.wasEnabled);
    this.#hidden.delete(node);
  }

  /** Really disposes whatever is hidden. */
  release(): void {
    this.kept.clear();
    for (const node of [...this.#hidden.keys()]) this.#finish(node);
  }

  #putOff(node: Node, doNotRecurse: boolean | undefined, dispose: () => void): void {
    if (this.#hidden.has(node)) return;
    for (const body of bodiesUnder(node, doNotRecurse)) body.dispose();
    // Its children would be left without a parent, and must not be hidden with it.
    for (const child of doNotRecurse ? node.getDescendants(true) : []) {
      child.parent = null;
      this.#history.record(() => (child.parent = node));
    }
    this.hide(node, dispose);
    this.#history.record(
      () => this.unhide(node),
      () => this.#finish(node),
    );
  }

  #finish(node: Node): void {
    const hiding = this.#hidden.get(node);
    if (!hiding || this.kept.has(node)) return;
    this.#hidden.delete(node);
    hiding.dispose();
  }
}

function bodiesUnder(node: Node, doNotRecurse: boolean | undefined): PhysicsBody[] {
  const nodes = [node, ...(doNotRecurse ? [] : node.getDescendants())];
  return nodes.flatMap((each) => (each as Partial<TransformNode>).physicsBody ?? []);
}

/** The node, its parent, and so on. */
export function lineOf(node: Node): Node[] {
  return node.parent ? [node, ...lineOf(node.parent)] : [node];
}

/** Gives what puts a node back where it is now. */
export function placeMemento(node: TransformNode): () => void {
  const [position, rotation] = [node.position.clone(), node.rotationQuaternion?.clone()];
  return () => {
    node.position.copyFrom(position);
    if (rotation) node.rotationQuaternion?.copyFrom(rotation);
    node.computeWorldMatrix(true);
  };
}

/** Disposes a node, and those above it, as far as they were made after `newestId()` gave `id`. */
export function disposeIfNewer(node: Node, id: number): void {
  const line = lineOf(node);
  const firstOld = line.findIndex(({ uniqueId }) => uniqueId < id);
  const top = (firstOld < 0 ? line : line.slice(0, firstOld)).at(-1);
  if (top && !top.isDisposed()) top.dispose();
}
