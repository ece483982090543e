// A late joiner is sent the world, but Babylon's side of it must come too: a body's motion type, the
// shape that it was given, its constraints. The notes are that side as text. They are kept in the
// game's state, so they are rolled back, compared and sent with it.
//
// Every peer has built the same scene, so the notes hold only what differs from that start. Its
// shapes and constraints are named by their numbers in it. Later ones are written out in full.

import type { PhysicsConstraint } from "@babylonjs/core/Physics/v2/physicsConstraint.js";
import type { Node } from "@babylonjs/core/node.js";

import type { BodyId } from "../../types/definitions.js";
import { BodyInstance, type Setup } from "../body/instance.js";
import { Collisions } from "../collisions.js";
import {
  type ConstraintState,
  isLive,
  type Pair,
  PluginConstraint,
} from "../constraint/constraint.js";
import type { Rewindable } from "../rollback/history.js";
import { lineOf } from "../rollback/nodes.js";
import type { Stance } from "../rollback/stance.js";
import type { ChildShape } from "../shape/child-shape.js";
import { type Child, PluginShape, type Traits } from "../shape/shape.js";
import type { Simulation } from "../simulation.js";
import { toText } from "./text.js";

export interface ShapeNote {
  type: PluginShape["type"];
  traits: Traits;
  children: (Omit<Child, "pluginShape"> & { shape: number | ShapeNote })[];
  /** A shape of the start has none, since that never changes. */
  leaf?: Pick<ChildShape, "def" | "pose" | "grid">;
}

export type ConstraintNote = Pick<PhysicsConstraint, "type" | "options"> & {
  state: ConstraintState;
};

export interface BodyNote {
  name: string;
  setup: Omit<Setup, "pluginShape">;
  heldGravityFactor?: number;
  stance?: Stance;
  pairs: (Pick<Pair, "frameA" | "frameB" | "joint"> & {
    child: BodyId;
    constraint: number | ConstraintNote;
  })[];
}

/** The texts of one thing. A body's shape is apart, since many bodies have equal ones. */
export type Entry = [note: string, shape: string];

/** The note of a body of the start that has been removed. */
export const GONE = "null";

/** Each key is a letter for the kind of thing, and its id or number. */
export const Key = { body: "b", shape: "s", constraint: "c", memory: "m", hidden: "h" } as const;

/** Numbers the things of the start. */
class Numbering<T> {
  readonly things: T[];
  readonly #numbers: Map<T, number>;

  constructor(things: Iterable<T>) {
    this.things = [...new Set(things)];
    this.#numbers = new Map(this.things.map((thing, number) => [thing, number]));
  }

  of(thing: T): number | undefined {
    return this.#numbers.get(thing);
  }
}

export class Notes {
  readonly bodies: ReadonlyMap<BodyId, BodyInstance>;
  readonly shapes: Numbering<PluginShape>;
  readonly constraints: Numbering<PluginConstraint>;
  readonly nodes: Numbering<Node>;
  readonly start = new Map<string, Entry>();
  readonly #simulation: Simulation;
  readonly #changes = new Map<string, Entry>();
  readonly #stale = new Set<Rewindable>();
  #text: string | undefined;

  /** Takes the scene as it is now for the start. */
  constructor(simulation: Simulation) {
    const { all } = simulation.active;
    const used = all.flatMap(({ setup }) => setup.pluginShape ?? []);
    this.#simulation = simulation;
    this.bodies = new Map(simulation.instances);
    this.shapes = new Numbering(
      [...simulation.unusedShapes, ...used].flatMap((it) => it.subtree()),
    );
    this.constraints = new Numbering(all.flatMap(({ pairs }) => pairs.map(({ owner }) => owner)));
    this.nodes = new Numbering(all.flatMap(({ body }) => lineOf(body.transformNode)));
    const things = [...all, ...this.shapes.things, ...this.constraints.things];
    for (const thing of [...things, simulation.collisions]) {
      const [key, entry] = this.#describe(thing) ?? [];
      if (key && entry) this.start.set(key, entry);
    }
    this.start.set(Key.hidden, ["[]", GONE]);
    simulation.history.onChange = (thing) => this.#stale.add(thing);
  }

  /** Equal scenes give equal text. */
  get text(): string {
    for (const thing of this.#stale) {
      const found = this.#describe(thing);
      if (found) this.#put(...found);
    }
    this.#stale.clear();
    const hidden = this.#simulation.nodes.hiddenKept.map((node) => this.nodes.of(node));
    this.#put(Key.hidden, [toText(hidden.sort()), GONE]);
    return (this.#text ??= compose(this.#changes));
  }

  /** A thing's key and entry. It has none of its own if it is written out within a body's. */
  #describe(thing: Rewindable): [string, Entry | undefined] | undefined {
    if (thing instanceof Collisions) return [Key.memory, [toText(thing.memory), GONE]];
    if (thing instanceof BodyInstance) {
      const { id } = thing.native;
      // After a rollback the id may be another body's.
      const present = this.#simulation.instances.get(id);
      const absent: Entry | undefined = this.bodies.has(id) ? [GONE, GONE] : undefined;
      return [`${Key.body}${id}`, present ? this.#bodyEntry(present) : absent];
    }
    if (thing instanceof PluginShape) {
      const number = this.shapes.of(thing);
      if (number === undefined) return undefined;
      return [`${Key.shape}${number}`, [toText(this.#shapeNote(thing)), GONE]];
    }
    if (!(thing instanceof PluginConstraint)) return undefined;
    const number = this.constraints.of(thing);
    if (number === undefined) return undefined;
    const { state, constraint } = thing;
    const note = constraint._pluginData === thing ? toText(state) : GONE;
    return [`${Key.constraint}${number}`, [note, GONE]];
  }

  #put(key: string, entry: Entry | undefined): void {
    const change = isSame(entry, this.start.get(key)) ? undefined : entry;
    if (isSame(change, this.#changes.get(key))) return;
    if (change) this.#changes.set(key, change);
    else this.#changes.delete(key);
    this.#text = undefined;
  }

  #bodyEntry({ name, state }: BodyInstance): Entry {
    const { pluginShape, motionType, mass, isFrozen = false } = state.setup;
    const note: BodyNote = {
      name,
      setup: { motionType, mass, isFrozen },
      heldGravityFactor: state.heldGravityFactor,
      stance: state.stance,
      pairs: state.pairs.filter(isLive).map(({ owner, child, frameA, frameB, joint }) => {
        const { type, options } = owner.constraint;
        const constraint = this.constraints.of(owner) ?? { type, options, state: owner.state };
        return { constraint, child: child.native.id, frameA, frameB, joint };
      }),
    };
    return [toText(note), pluginShape ? toText(this.#reference(pluginShape)) : GONE];
  }

  #reference(pluginShape: PluginShape): number | ShapeNote {
    const number = this.shapes.of(pluginShape);
    if (number !== undefined) return number;
    const { leaf } = pluginShape;
    const note = this.#shapeNote(pluginShape);
    return leaf ? { ...note, leaf: { def: leaf.def, pose: leaf.pose, grid: leaf.grid } } : note;
  }

  #shapeNote({ type, traits, children }: PluginShape): ShapeNote {
    const noteOf = ({ pluginShape, pose, scale }: Child) => ({
      shape: this.#reference(pluginShape),
      pose,
      scale,
    });
    return { type, traits, children: children.map(noteOf) };
  }
}

function isSame(a: Entry | undefined, b: Entry | undefined): boolean {
  return a?.[0] === b?.[0] && a?.[1] === b?.[1];
}

/** A line for each entry, with the numbers of its two texts; an empty line; each distinct text. */
function compose(entries: Map<string, Entry>): string {
  const texts = new Map<string, number>();
  const numberOf = (text: string) => texts.get(text) ?? texts.set(text, texts.size).size - 1;
  const sorted = [...entries].sort(([a], [b]) => (a < b ? -1 : 1));
  const lines = sorted.map(([key, entry]) => [key, ...entry.map(numberOf)].join(" "));
  return [...lines, "", ...texts.keys()].join("\n");
}

/** The reverse of {@link compose}. */
export function entriesOf(text: string): [string, Entry][] {
  const lines = text.split("\n");
  const texts = lines.splice(lines.indexOf("")).slice(1);
  return lines.map((line) => {
    const [key = "", note, shape] = line.split(" ");
    return [key, [texts[Number(note)] ?? GONE, texts[Number(shape)] ?? GONE]];
  });
}
