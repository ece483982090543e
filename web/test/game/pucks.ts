import { defineGame, Rng } from "../../src/game/index.js";

/** Pucks that push and shoot, with a pause by command. */
export const pucks = defineGame({
  name: "pucks",
  version: 1,
  input: { x: "axis", fire: "boolean" },
  start({ world, setup }) {
    world.addBody({ kind: "fixed", name: "floor", colliders: [{ shape: { type: "plane" } }] });
    const ids = setup.seats.map((_, seat) => world.addBody(ball(`puck${seat}`, 2 * seat, 0.5)));
    const [shots, log] = [[] as { id: number; until: number }[], [] as unknown[]];
    return { ids, shots, log, fired: 0, paused: false, rng: new Rng(setup.seed) };
  },
  applyCommand({ state, player, command }) {
    if (typeof command === "boolean") state.paused = command;
    else state.log.push([player, command]);
  },
  advance({ world, state, inputs, tick, emit }) {
    if (state.paused) return;
    for (const [seat, id] of state.ids.entries()) {
      world.body(id).applyForce([5 * (inputs[seat]?.x ?? 0), 0, 0]);
      if (!inputs[seat]?.fire || tick % 6 !== 0) continue;
      const shot = world.addBody(ball(`shot${seat}`, state.rng.rangeFloat(-3, 3), 3 + seat));
      state.shots.push({ id: shot, until: tick + 40 });
      state.fired++;
      emit({ firedBy: seat });
    }
    world.step();
    while (state.shots[0]?.until === tick) world.removeBody(state.shots.shift()?.id ?? -1);
  },
});

function ball(name: string, x: number, y: number) {
  const colliders = [{ shape: { type: "sphere", radius: 0.5 } as const }];
  return { kind: "dynamic", name, mass: 1, position: { x, y, z: 0 }, colliders } as const;
}

export type PucksTick = Parameters<typeof pucks.advance>[0];

/** The same game, with more to do before each step. */
export function pucksWith(extra: (tick: PucksTick) => void) {
  return defineGame({
    ...pucks,
    advance(tick: PucksTick) {
      extra(tick);
      pucks.advance(tick);
    },
  });
}

export function push({ world }: PucksTick, strength: number) {
  world.body(world.find("puck1") ?? -1).applyImpulse([strength, 0, 0]);
}
