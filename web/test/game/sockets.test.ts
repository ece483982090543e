import assert from "node:assert/strict";
import { once } from "node:events";
import { statSync } from "node:fs";
import { type AddressInfo, connect, createServer, type Socket } from "node:net";
import { describe, test } from "node:test";
import { setTimeout } from "node:timers/promises";
import { WebSocket } from "ws";
import { web } from "../../scripts/run.js";
import { join, type Match } from "../../src/game/index.js";
import { output } from "../support/native.js";
import { pucks, pucksWith } from "./pucks.js";
import { NATIVE_PROGRAM, NODE_PROGRAM, start, startRelay, until } from "./relays.js";

const input = ({ tick, seat }: Match<unknown>) => ({
  x: (Math.floor(tick / 20 + seat) % 3) - 1,
  fire: tick % 60 < 12,
});
const urlOf = (invite: string) => invite.split(",ws=")[1] ?? "";

/** Plays to the end, and gives the tick and checksum that all have. */
async function agreement(...matches: Match<{ fired: number }>[]) {
  await Promise.all(matches.map((match) => match.finished));
  const [result, ...others] = matches.map((it) => ({ tick: it.tick, checksum: it.checksum() }));
  for (const other of others) assert.deepEqual(other, result);
  assert.ok(Number(matches[0]?.state?.fired) > 0);
  return result;
}

// They wait for the clock nearly all the time.
describe("over sockets", { concurrency: 2 }, () => {
  for (const [name, program] of Object.entries({ Node: NODE_PROGRAM, native: NATIVE_PROGRAM })) {
    test(`two rounds go through the ${name} relay, which reports as the peers do`, async () => {
      const flags = ["--game=any", "--mode=rollback", "--ticks=90", "--rounds=2", "--settings=é"];
      const relay = await startRelay(program, [...flags, "--seed=7"]);
      const first = await join(relay.first, pucks, { input, seatData: "red" });
      assert.deepEqual([first.status, first.state, first.seat], ["waiting", undefined, 0]);
      assert.deepEqual(first.waitingPlayers, [0]);
      const result = await agreement(first, await join(relay.second, pucks, { input }));
      const setup = { players: 2, seed: 7, settings: "é", seats: ["red", ""], round: 1 };
      assert.deepEqual([first.setup, first.tick], [setup, 90]);
      assert.deepEqual(await relay.report(), {
        ...result,
        in_sync: true,
        desync: null,
        desyncs: 0,
      });
      assert.match(relay.printed.stderr, /INFO joined seat=1 tick=0\n/);
    });

    test(`the ${name} relay names another input, and fails when the rules have thrown`, async () => {
      const relay = await startRelay(program, ["--game=any", "--start-with=1"]);
      let isBroken = false;
      const game = pucksWith(() => assert.ok(!isBroken));
      const first = await join(relay.first, game);
      await until(() => first.status === "playing");
      const other = { ...game, input: { ...game.input, duck: "boolean" } } as typeof game;
      const refused = join(relay.second, other).then((it) => it.finished);
      await assert.rejects(refused, /its input has other fields than the match's/);
      isBroken = true;
      await assert.rejects(first.finished, /advance failed/);
      assert.equal((await relay.ended).code, 1);
      assert.match(relay.printed.stderr, /WARN left, since its game failed seat=0/);
    });
  }

  test("a match goes through `samestep serve`", async () => {
    const token = "0123456789abcdef";
    const env = { ...process.env, SAMESTEP_TOKEN: token };
    const { child, printed } = start([...NATIVE_PROGRAM, "serve", "--api=127.0.0.1:0"], env);
    const address = () => /API.*?(127\.0\.0\.1:\d+)/.exec(printed.stderr)?.[1];
    await until(address);
    const answer = await fetch(`http://${address() ?? ""}/matches`, {
      method: "POST",
      headers: { Authorization: `Bearer ${token}` },
      body: JSON.stringify({ players: 3, ticks: 90, game: "pucks" }),
    });
    const { invites } = (await answer.json()) as { invites: string[] };
    const matches = await Promise.all(invites.map((invite) => join(invite, pucks, { input })));
    assert.equal((await agreement(...matches))?.tick, 90);
    child.kill();
  });

  test("a peer outlasts a broken connection, and joins again after a long outage", async () => {
    const relay = await startRelay(NODE_PROGRAM, ["--mode=rollback"]);
    const proxy = await startProxy(urlOf(relay.second));
    const [statuses, keys] = [[] as string[], new Set<number>()];
    const first = await join(relay.first, pucks, { input });
    const second = await join(relay.second.replace(urlOf(relay.second), proxy.url), pucks, {
      input,
      onStatus: (status) => statuses.push(status),
      onBody: ({ key, change }) => keys[change === "appeared" ? "add" : "delete"](key),
    });
    const { world } = second;
    const playOn = (from = first.tick) => until(() => second.agreedTick > from + 30);
    await playOn();
    proxy.cut();
    await playOn();
    assert.equal(statuses.join(), "waiting,playing");

    proxy.isDown = true;
    proxy.cut();
    await until(() => second.status === "connecting");
    assert.equal(keys.size, 0);
    proxy.isDown = false;
    await playOn();
    // One Ctrl-C, as it arrives under npx.
    for (const signal of ["SIGINT", "SIGTERM"] as const) relay.child.kill(signal);
    const result = await agreement(first, second);
    assert.deepEqual(await relay.report(), { ...result, in_sync: true, desync: null, desyncs: 0 });
    assert.deepEqual(new Set([...keys].map((key) => second.bodyId(key))), new Set(world.bodyIds()));
    assert.match(statuses.join(), /^waiting,playing,connecting,.*playing,finished$/);
    proxy.server.close();
  });

  test("strangers and other games are refused, and a replaced peer stays out", async () => {
    const relay = await startRelay(NODE_PROGRAM, ["--start-with=1", "--game=pucks"]);
    if (process.platform !== "win32") assert.equal(statSync(relay.paths[0] ?? "").mode & 0o77, 0);
    const forged = relay.first.replace(/key=\w+/, `key=${"0".repeat(64)}`);
    await assert.rejects(join(forged, pucks), /its invite is not from this run/);
    await assert.rejects(join("hello", pucks), /not a valid invite/);
    await assert.rejects(join(relay.first.replace(/,ws=.*/, ""), pucks), /has no WebSocket/);
    const chess = join(relay.second, { ...pucks, name: "chess" }).then((it) => it.finished);
    await assert.rejects(chess, /its game is "chess", but the match's is "pucks"/);
    const flood = new WebSocket(urlOf(relay.first));
    flood.on("open", () => flood.send(new Uint8Array(2000))).on("error", () => undefined);
    await once(flood, "close");

    const [old, other] = [await join(relay.first, pucks), await join(relay.second, pucks)];
    await until(() => old.agreedTick > 10 && other.status === "playing");
    const replaced = assert.rejects(old.finished, /another peer has joined with the same invite/);
    const young = await join(relay.first, pucks);
    await replaced;
    await until(() => young.status === "playing");
    for (const match of [young, other]) match.leave();
    await Promise.all([young.finished, other.finished]);
    assert.equal((await relay.ended).code, 0);
    await assert.rejects(join(relay.first, pucks), /no relay answered at ws:/);
  });

  test("a start may take longer than any timeout", async () => {
    const relay = await startRelay(NODE_PROGRAM, ["--ticks=30"]);
    const slow = { ...pucks, level: () => setTimeout(6000, undefined) };
    const joining = [join(relay.first, slow, { input }), join(relay.second, pucks, { input })];
    assert.equal((await agreement(...(await Promise.all(joining))))?.tick, 30);
  });

  test("a listener that throws is reported with its tick, and the match goes on", async () => {
    const relay = await startRelay(NODE_PROGRAM, ["--start-with=1", "--ticks=30"]);
    const program = `
      import { defineGame, join } from "samestep/game";
      process.on("uncaughtException", (error) => console.log(error.message));
      const advance = ({ tick, emit }) => tick === 5 && emit(0);
      const game = defineGame({ name: "a", version: 1, input: {}, start: () => ({}), advance });
      const onEvent = ({ stage }) => stage === "predicted" && missing();
      const match = await join(${JSON.stringify(relay.first)}, game, { onEvent });
      await match.finished;
      console.log(match.tick);`;
    const printed = await output(process.execPath, ["--input-type=module", "-e", program], web);
    assert.match(printed, /^onEvent failed at tick \d+: missing is not defined\n30\n$/);
  });

  test("the Node relay refuses bad flags with the cause", async () => {
    const refusals = {
      "relay --players 65": /player count is 65; it must be from 1 to 64/,
      "relay --ticks 1.5": /--ticks is "1.5"/,
      "relay --listen 127.0.0.1:0": /--listen is for UDP/,
      "relay --websocket 0.0.0.0:0": /--websocket-url is missing/,
      "relay --websocket-url http://localhost": /a ws:\/\/ or wss:\/\/ URL/,
      "relay --speed 2": /--speed/,
      serve: /native program/,
    };
    for (const [flags, cause] of Object.entries(refusals)) {
      const { code, stderr } = await start([...NODE_PROGRAM, ...flags.split(" ")]).ended;
      assert.equal(code, 2);
      assert.match(stderr, cause);
    }
  });
});

/** A line to a relay that can be cut. */
async function startProxy(url: string) {
  const streams: Socket[] = [];
  const server = createServer((near) => {
    if (proxy.isDown) return void near.destroy();
    const far = connect(Number(new URL(url).port), "127.0.0.1");
    near.pipe(far).pipe(near);
    streams.push(...[near, far].map((it) => it.setNoDelay().on("error", () => undefined)));
  });
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  const proxy = {
    server,
    url: `ws://127.0.0.1:${(server.address() as AddressInfo).port}`,
    isDown: false,
    cut: () => streams.splice(0).forEach((stream) => stream.destroy()),
  };
  return proxy;
}
