import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { test } from "node:test";
import { ReplaySession } from "../../playground/sessions/replay.js";
import { loadEngine } from "../../src/index.js";
import { report, scratch } from "../support/native.js";
import { freePorts, startNginx } from "../support/nginx.js";
import { drop, shows, withPlayground } from "./page.js";
import { startRelay } from "./relay.js";

test("the page plays football with a native player, through wss:// behind nginx", (t) =>
  withPlayground(async (page) => {
    const [port = 0, relayPort = 0] = await freePorts(2);
    await startNginx(t, port, relayPort);
    const url = `wss://127.0.0.1:${port}/match`;
    const relay = await startRelay(
      "football",
      ...["--game=football", "--mode=rollback", "--settings=length=80", "--ticks=360"],
      ...[`--websocket=127.0.0.1:${relayPort}`, `--websocket-url=${url}`],
    );
    // The certificate was made a moment ago, and nobody has signed it.
    const device = await page.context().newCDPSession(page);
    await device.send("Security.setIgnoreCertificateErrors", { ignore: true });

    await page.click("[data-scene=football]");
    await shows(page, "#scores", "● Orange: You, Bot 20● Blue: Bot 1, Bot 30");
    const opening = page.waitForEvent("websocket");
    await drop(page, { "seat0.invite": relay.first });
    assert.equal((await opening).url(), url);
    await shows(page, "#status", "Waiting for the match to start. Here so far: You.");
    await page.keyboard.down("KeyS");

    const options = ["--game=football", "--car=heavy", "--record=football.replay"];
    const native = await report("join", relay.second, ...options);
    await shows(page, "#status", /^The match is over\. .* It was in sync up to tick 360$/);
    const checksum = await page.textContent("#checksum");
    assert.deepEqual([native.checksum, (await relay.ended).checksum], [checksum, checksum]);

    // The native player saw the page's car back away from its spot, at z = 11.
    await loadEngine(new URL("../../wasm/playground.wasm", import.meta.url));
    const replay = new ReplaySession(await readFile(join(scratch, "football.replay")), "it");
    while (!replay.ended) replay.step();
    const [, , z] = replay.world.body(replay.world.find("car0") ?? NaN).position;
    assert.ok(z > 12, `it only reached z = ${z}`);
  }));
