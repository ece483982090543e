// Only types come from samestep/game, so a page that uses the plugin alone downloads no netcode.

import type { Game } from "../../game/definition.js";
import type { InputSchema } from "../../game/input.js";
import type { World } from "../../world.js";
import { invalid } from "../check.js";
import type { CreateNode } from "./loader.js";
import type { MatchScene, Stamp } from "./match-scene.js";

/** The key under which a game's state holds the scene. */
const STAMP = "$scene";

/** A game whose world is a Babylon scene's. */
export interface SceneRules<
  State,
  Schema extends InputSchema,
  Event = unknown,
  Level = undefined,
> extends Omit<Game<State, Schema, Event, Level>, "world"> {
  /**
   * Makes the node of a body that the rules made before this peer joined, given the name of theirs.
   * It may be the function with which they did: the body that it makes, with its observers, is then
   * given the pose, shape and all else that the match has. Rules that make bodies need it.
   */
  readonly createNode?: CreateNode;
}

export function stampOf(state: object): Stamp {
  const stamp = (state as { [STAMP]?: Stamp })[STAMP];
  if (stamp) return stamp;
  throw new Error(`the state lacks ${STAMP}; make the game with plugin.rules, and leave that key`);
}

/** @param world The plugin's, which the rules get in place of the match's. */
export function gameOf<State extends object, Schema extends InputSchema, Event, Level>(
  scene: MatchScene,
  world: World,
  rules: SceneRules<State, Schema, Event, Level>,
): Game<State, Schema, Event, Level> {
  const { start, advance, applyCommand, ...rest } = rules;
  delete (rest as { createNode?: CreateNode }).createNode;
  const inScene =
    <Tick extends { world: World; state: State }>(act: (tick: Tick) => void) =>
    (tick: Tick) => {
      const stamp = scene.run(tick.world, stampOf(tick.state), () => act({ ...tick, world }));
      Object.assign(tick.state, { [STAMP]: stamp });
    };
  return {
    ...rest,
    world: () => scene.start.world,
    start(given) {
      let state = undefined as State | null | undefined;
      const stamp = scene.run(given.world, scene.start.stamp, () => {
        state = start({ ...given, world });
      });
      if (typeof state === "object" && state) return Object.assign(state, { [STAMP]: stamp });
      throw invalid("the state that start gave", state, "an object");
    },
    advance: inScene(advance),
    ...(applyCommand && { applyCommand: inScene(applyCommand) }),
  };
}

/** The scene is about to be given over to the rules, so `defineGame` would find these too late. */
export function checkRules(rules: object): void {
  const given = Object(rules) as Record<string, unknown>;
  for (const key of ["start", "advance", "applyCommand", "createNode"]) {
    const isOptional = key === "applyCommand" || key === "createNode";
    if (typeof given[key] === "function" || (isOptional && given[key] === undefined)) continue;
    throw invalid(`the rules' ${key}`, given[key], "a function");
  }
  if ("world" in given)
    throw new Error("the rules have a world; leave it out, as it is the scene's");
}
