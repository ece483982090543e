import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { test } from "node:test";
import { loadEngine } from "../../src/index.js";
import { report, scratch } from "../support/native.js";
import { drop, shows, withPlayground } from "./page.js";
import { readInvites, startRelay } from "./relay.js";

test("against bots, a held key drives the player off the ring", () =>
  withPlayground(async (page) => {
    await page.click("[data-scene=sumo]");
    await page.keyboard.down("ArrowRight");
    await shows(page, "#scores", /You-\d.*Bot 1.*Bot 3/);
  }));

for (const mode of ["rollback", "lockstep"]) {
  test(`the page and a native player stay in sync for 600 ticks of ${mode}`, () =>
    withPlayground(async (page) => {
      const relay = await startRelay(mode, `--mode=${mode}`, "--ticks=600");
      if (mode === "rollback") {
        await page.click("[data-scene=sumo]");
        await page.fill("#invite", relay.first.trim());
        await page.press("#invite", "Enter");
      } else {
        await drop(page, { "seat0.invite": relay.first });
      }
      await shows(page, "#status", "Waiting for the match to start. Here so far: You.");
      await shows(page, "#scores", /You0.0.*Player 1 \(not here\)/);
      await page.keyboard.down("KeyW");

      const native = await report("join", relay.second, `--record=${mode}.replay`);
      await shows(
        page,
        "#status",
        /^The match is over. (You|Player 1) won. It was in sync up to tick 600$/,
      );
      const checksum = await page.textContent("#checksum");
      assert.deepEqual([native.tick, native.checksum, native.in_sync], [600, checksum, true]);
      const { tick, checksum: relayed, in_sync, desync } = await relay.ended;
      assert.deepEqual([tick, relayed, in_sync, desync], [600, checksum, true, null]);

      // The native player saw the key push the page's ball away from the camera.
      const file = await readFile(join(scratch, `${mode}.replay`));
      const replay = (await loadEngine()).loadReplay(file);
      let furthest = 0;
      for (let tick = 1; tick <= 600; tick++) {
        replay.seek(tick);
        const ball = replay.world.find("ball0");
        if (ball !== undefined) furthest = Math.min(furthest, replay.world.body(ball).position[2]);
      }
      assert.ok(furthest < -6, `it only reached z = ${furthest}`);
    }));
}

test("an invite with the wrong key or game is refused, and the right one still works", () =>
  withPlayground(async (page) => {
    const relay = await startRelay("refusing", "--start-with=1", "--ticks=30");
    await drop(page, { "old.invite": relay.first.replace(/key=\w+/, `key=${"0".repeat(64)}`) });
    await shows(page, "#error-text", /refused this peer: its invite is not from this run/);
    await shows(page, "#status", "Could not join the match");
    assert.ok(await page.isHidden("#scores"), "nobody is said to be in");
    await page.click("[data-scene=football]");
    await drop(page, { "seat0.invite": relay.first });
    await shows(page, "#error-text", /the match's is "sumo".*choose the match's game here/);
    await shows(page, "#status", "Could not join the match");
    await page.click("[data-scene=sumo]");
    await drop(page, { "seat0.invite": relay.first });
    await shows(page, "#status", /You won. It was in sync up to tick 30$/);
    await shows(page, "#scores", /You.*Player 1 \(not here\)/);
    assert.equal((await relay.ended).checksum, await page.textContent("#checksum"));
  }));

test("only Leave leaves a match, and a closed socket is not called in sync", (t) =>
  withPlayground(async (page) => {
    const args = ["relay", "--invites=leaving", "--start-with=1"];
    const endless = spawn(process.env.SAMESTEP ?? "", args, { cwd: scratch, stdio: "ignore" });
    t.after(() => endless.kill());
    const relay = await readInvites("leaving", once(endless, "exit"));
    const sockets = await page.evaluateHandle(() => {
      const sockets: WebSocket[] = [];
      window.WebSocket = class extends WebSocket {
        constructor(url: string | URL) {
          super(url);
          sockets.push(this);
        }
      };
      return sockets;
    });
    await page.click("[data-scene=sumo]");
    await drop(page, { "seat0.invite": relay.first });
    await shows(page, "#news", "In sync.");
    await page.click("[data-scene=sumo]");
    await page.keyboard.press("Space");
    assert.ok(await page.isVisible("#leave"));
    assert.ok(await page.isHidden("#invite"));

    await sockets.evaluate(([socket]) => socket?.close());
    await shows(page, "#status", "The connection to the relay has closed");
    await page.click("#leave");
    await shows(page, "#scores", /Bot 1/);
  }));
