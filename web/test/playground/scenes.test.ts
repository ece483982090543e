import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { test } from "node:test";
import type { Page } from "playwright-core";
import { report, samestep, scratch, workshop } from "../support/native.js";
import { drop, scrub, shows, withPlayground } from "./page.js";

async function nativeChecksum(scene: string, ticks: number): Promise<unknown> {
  return (await report("run", scene, `--ticks=${ticks}`)).checksum;
}

/** Throws, and gives the checksum once the table has its row. */
async function bowl(page: Page, row: number): Promise<string | null> {
  await page.click("#throw");
  await page.waitForSelector(`#throws tr:nth-child(${row})`);
  return page.textContent("#checksum");
}

async function pause(page: Page): Promise<number> {
  await shows(page, "#tick", /^[1-9]/);
  await page.click("#play");
  await shows(page, "#play", "Play");
  return Number(await page.textContent("#tick"));
}

test("a throw ends as the native one at any frame rate, unless it steps once per frame", () =>
  withPlayground(async (page) => {
    const native = await nativeChecksum("bowling", 240);
    // A high cap lets a slow machine keep up.
    await page.fill("#cap", "12");
    assert.equal(await bowl(page, 1), native);
    await page.fill("#fps", "22");
    assert.equal(await bowl(page, 2), native);
    await page.fill("#fps", "10");
    await page.fill("#cap", "5");
    assert.equal(await bowl(page, 3), native);
    await shows(page, "#dropped", /^[1-9]\d* ms$/);
    await page.check("#per-frame");
    assert.notEqual(await bowl(page, 4), native);
    await shows(page, "#tick", "40");
  }));

test("each of the ball's sliders changes the throw", () =>
  withPlayground(async (page) => {
    const checksums = new Set([await scrub(page, 30)]);
    const sliders = { mass: "7", restitution: "0.1", friction: "0.9", speed: "20", aim: "-9" };
    for (const [slider, value] of Object.entries(sliders)) {
      await page.fill(`#${slider}`, value);
      await shows(page, "#tick", "0");
      checksums.add(await scrub(page, 30));
    }
    assert.equal(checksums.size, 6);
  }));

test("sleep and contacts change the picture", () =>
  withPlayground(async (page) => {
    const pictures = new Set<string>();
    await page.fill("#speed", "1");
    await scrub(page, 120);
    for (const layer of ["#tint", "#contacts", "#tint"]) {
      await page.click(layer);
      await page.evaluate(() => new Promise(requestAnimationFrame));
      pictures.add((await page.locator("canvas").screenshot()).toString("base64"));
    }
    assert.equal(pictures.size, 3);
  }));

test("a built-in scene pauses, steps and rewinds to the native checksums", () =>
  withPlayground(async (page) => {
    await page.click("[data-scene=arena]");
    const tick = (await pause(page)) + 1;
    await page.click("#step");
    await shows(page, "#tick", String(tick));
    assert.equal(await page.textContent("#checksum"), await nativeChecksum("arena", tick));
    assert.equal(await scrub(page, 1), await nativeChecksum("arena", 1));
  }));

test("a replay from the native program scrubs both ways to its checksums", () =>
  withPlayground(async (page) => {
    await samestep("match", "--players=4", "--ticks=900", "--record=final.replay");
    await samestep("replay", "convert", "final.replay", "final.json");
    const json = await readFile(join(scratch, "final.json"), "utf8");
    const { checksums } = JSON.parse(json) as { checksums: string[] };
    await drop(page, { "final.replay": await readFile(join(scratch, "final.replay")) });
    await shows(page, "#status", "final.replay: the checksum matches the recording");
    for (const tick of [599, 899, 17, 0, 601, 900, 333]) {
      assert.equal(await scrub(page, tick), checksums[tick], `tick ${tick}`);
    }
    await drop(page, { "final.json": Buffer.from(`\ufeff// The final\n${json}`, "utf16le") });
    await shows(page, "#status", "final.json: the checksum matches the recording");
    assert.equal(await scrub(page, 77), checksums[77]);
  }));

test("a dropped glTF file runs as it does natively, and the doctor finds what is wrong", () =>
  withPlayground(async (page) => {
    await drop(page, { "workshop.gltf": await readFile(workshop) });
    await shows(page, "#status", /^workshop.gltf/);
    const tick = await pause(page);
    assert.equal(await page.textContent("#checksum"), await nativeChecksum(workshop, tick));

    await page.check("#doctor");
    await drop(page, { "sunk.glb": glb(SUNK) });
    await shows(page, "#findings", /<i>sunk<\/i>: penetration at tick 0/);
  }));

test("a bad file shows its error as text, and leaves the scene as it was", () =>
  withPlayground(async (page) => {
    const checksum = await scrub(page, 25);
    await samestep("run", "bowling", "--record=good.replay");
    const damaged = (await readFile(join(scratch, "good.replay"))).fill(0, 200, 240);
    const files: [string, Uint8Array | string, RegExp][] = [
      ["<img src=x>.glb", "<html>", /^<img src=x>.glb: .+/],
      ["cut.glb", glb(SUNK).subarray(0, 60), /^cut.glb: .+/],
      ["empty.replay", "", /^empty.replay: .+/],
      ["damaged.replay", damaged, /^damaged.replay: .*damaged/],
      ["photo.png", "\x89PNG", /^photo.png: .*\.glb/],
      ["seat0.invite", "hello", /^seat0.invite: not a valid invite/],
    ];
    for (const [name, content, message] of files) {
      await drop(page, { [name]: content });
      await shows(page, "#error-text", message);
      assert.ok(await page.isVisible("#error"));
    }
    assert.equal(await page.locator("img").count(), 0);
    assert.equal(await page.textContent("#checksum"), checksum);
  }));

const collider = { geometry: { shape: 0 } };
/** Two boxes in one place. */
const SUNK = {
  asset: { version: "2.0" },
  extensionsUsed: ["KHR_implicit_shapes", "KHR_physics_rigid_bodies"],
  extensions: { KHR_implicit_shapes: { shapes: [{ type: "box", box: { size: [1, 1, 1] } }] } },
  scenes: [{ nodes: [0, 1] }],
  nodes: [
    { name: "floor", extensions: { KHR_physics_rigid_bodies: { collider } } },
    { name: "<i>sunk</i>", extensions: { KHR_physics_rigid_bodies: { collider, motion: {} } } },
  ],
};

function glb(document: object): Buffer {
  const text = JSON.stringify(document);
  const json = Buffer.from(text.padEnd(4 * Math.ceil(text.length / 4)));
  const header = Buffer.from("glTF____________JSON");
  [2, header.length + json.length, json.length].forEach((word, index) => {
    header.writeUInt32LE(word, 4 + 4 * index);
  });
  return Buffer.concat([header, json]);
}
