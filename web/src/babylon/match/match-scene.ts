// Keeps a scene in step with a match. The match rolls back and loads its world and state unseen, so
// each call of the rules begins by comparing the state's stamp with the scene's own.

import type { Scene } from "@babylonjs/core/scene.js";

import type { World } from "../../world.js";
import type { WorldView } from "../../world-view.js";
import type { BodyInstance } from "../body/instance.js";
import type { Mark } from "../rollback/history.js";
import type { Simulation } from "../simulation.js";
import { type CreateNode, Loader } from "./loader.js";
import { Notes } from "./notes.js";

/** How many calls of the rules can be rewound. A longer way back is loaded from the notes. */
const KEPT_MARKS = 256;
/** In characters. The engine takes 4,096 bytes. */
const LONGEST_NAME = 1000;

/** What the game's state holds of the scene. */
export interface Stamp {
  /** How often the rules have been called. */
  calls: number;
  notes: string;
}

export class MatchScene {
  /** The save of the world from which every match starts, and the stamp that goes with it. */
  readonly start: { world: Uint8Array; stamp: Stamp };
  readonly #simulation: Simulation;
  readonly #notes: Notes;
  readonly #loader: Loader;
  readonly #canCreate: boolean;
  /** Oldest first. The last is the present, unless the rules have thrown. */
  #marks: (Stamp & { mark: Mark; checksum?: string })[] = [];
  #isAtMark = true;

  constructor(scene: Scene, simulation: Simulation, createNode: CreateNode | undefined) {
    const { world, history, nodes } = simulation;
    this.#simulation = simulation;
    this.#canCreate = createNode !== undefined;
    nodes.enter(scene);
    world.forgetHistory();
    simulation.beginFrame();
    simulation.mark();
    for (const instance of simulation.instances.values()) label(instance);
    this.#notes = new Notes(simulation);
    this.#loader = new Loader(scene, simulation, this.#notes, createNode);
    for (const node of this.#notes.nodes.things) nodes.kept.add(node);
    this.start = { world: world.save(), stamp: this.#mark(0) };
    history.isMuted = true;
    world.standIn = world;
    simulation.active.restsSleepers = true;
  }

  /** Runs a part of the rules in the scene as `stamp` has it, and gives the stamp that results. */
  run(world: World, stamp: Stamp, act: () => void): Stamp {
    const simulation = this.#simulation;
    const shown = simulation.world.standIn;
    try {
      this.#enter(world, stamp, world.checksum());
      [this.#isAtMark, simulation.history.isMuted] = [false, false];
      simulation.runRules(act);
      return this.#mark(stamp.calls + 1, world);
    } finally {
      [simulation.world.standIn, simulation.history.isMuted] = [shown, true];
    }
  }

  /** Moves the meshes to where the match draws its bodies. Queries see that world from now on. */
  show(world: WorldView, stamp: Stamp): void {
    this.#enter(world, stamp);
    this.#simulation.draw();
  }

  /** @param checksum The world's. Equal stamps may have other worlds: another peer's, or a mended one. */
  #enter(world: WorldView, { calls, notes }: Stamp, checksum?: string): void {
    const simulation = this.#simulation;
    simulation.world.standIn = world;
    const place = this.#marks.findLastIndex((it) => it.calls === calls && it.notes === notes);
    const found = this.#marks[place];
    const isPresent = found && place === this.#marks.length - 1 && this.#isAtMark;
    const isKnown = checksum !== undefined && checksum === found?.checksum;
    if (isPresent && (isKnown || checksum === undefined)) return;
    if (!isKnown) simulation.active.stirSleepers();
    if (!found) {
      this.#marks = [];
      this.#loader.load(notes);
      this.#marks.push({ calls, notes, mark: simulation.mark(), checksum });
    } else {
      // The sleepers of the marks before it are not this world's.
      if (!isKnown) for (const earlier of this.#marks) earlier.checksum = undefined;
      found.checksum = checksum;
      this.#marks.length = place + 1;
      simulation.history.isMuted = false;
      simulation.rewind(found.mark);
      simulation.history.isMuted = true;
    }
    this.#isAtMark = true;
  }

  #mark(calls: number, world?: World): Stamp {
    const mark = this.#simulation.mark((instance) => this.#admit(instance));
    const stamp = { calls, notes: this.#notes.text };
    this.#marks.push({ ...stamp, mark, checksum: world?.checksum() });
    if (this.#marks.length > KEPT_MARKS) this.#marks.shift();
    this.#simulation.history.forgetBefore(this.#marks[0]?.mark);
    this.#isAtMark = true;
    return stamp;
  }

  #admit(instance: BodyInstance): void {
    label(instance);
    this.#loader.track(instance);
    if (this.#canCreate) return;
    throw new Error(
      `the rules made a body for "${instance.body.transformNode.name}"; ` +
        "give them createNode, with which a late joiner makes its mesh",
    );
  }
}

/** Desync reports and `createNode` go by the name that the world has. */
function label(instance: BodyInstance): void {
  instance.name = instance.body.transformNode.name.slice(0, LONGEST_NAME);
  instance.native.name = instance.name;
}
