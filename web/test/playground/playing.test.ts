import assert from "node:assert/strict";
import { test } from "node:test";
import type { Page } from "playwright-core";
import { shows, withPlayground } from "./page.js";

/** Chooses a level, and pauses it, so that keys last for ticks and not for a slow machine's frames. */
async function enter(page: Page, level: string, status: RegExp): Promise<void> {
  await page.click(`[data-scene=${level}]`);
  await shows(page, "#status", status);
  await page.click("#play");
}

/** Holds keys for some ticks, and gives the status then. */
async function hold(page: Page, keys: string[], ticks: number): Promise<string> {
  const end = Number(await page.textContent("#tick")) + ticks;
  for (const key of keys) await page.keyboard.down(key);
  await page.locator("#step").evaluate((step: HTMLElement, ticks) => {
    for (let tick = 0; tick < ticks; tick++) step.click();
  }, ticks);
  for (const key of keys) await page.keyboard.up(key);
  await shows(page, "#tick", String(end));
  return (await page.textContent("#status")) ?? "";
}

async function frame(page: Page): Promise<number> {
  await page.evaluate(() => new Promise(requestAnimationFrame));
  return Number(await page.textContent("#tick"));
}

test("one walks up the stairs, jumps, rides the ferry, and crouches through the tunnel", () =>
  withPlayground(async (page) => {
    await enter(page, "walk", /^Standing on the floor/);
    await frame(page);
    assert.match(await hold(page, ["KeyW"], 100), /^Standing on the stairs, 1\.\d m up/);
    assert.equal(await hold(page, ["KeyW"], 60), "Standing on the deck, 2.0 m up");
    assert.equal(await hold(page, ["Space"], 21), "In the air, 3.2 m up");
    // The ferry is at this deck every 540 ticks, and at the far one half way between.
    await hold(page, [], 540 + ((540 - ((await frame(page)) % 540)) % 540));
    assert.equal(await hold(page, ["KeyW"], 28), "Standing on the ferry, 2.0 m up");
    assert.equal(await hold(page, [], 230), "Standing on the ferry, 2.0 m up");
    assert.equal(await hold(page, ["KeyW"], 40), "Standing on the deck, 2.0 m up");

    await hold(page, ["KeyR"], 20);
    await hold(page, ["ArrowLeft"], 102);
    await hold(page, [], 20);
    assert.match(await hold(page, ["KeyC", "KeyW"], 180), /^Crouching on the floor/);
    assert.match(await hold(page, [], 10), /^Crouching/);
    assert.match(await hold(page, ["KeyW"], 90), /^Standing/);
  }));

test("one drives over the jump, brakes, reverses and starts again", () =>
  withPlayground(async (page) => {
    await enter(page, "drive", /4 of 4 wheels/);
    await frame(page);
    assert.match(await hold(page, ["KeyW"], 120), /^3\d km\/h, 4 of 4/);
    assert.match(await hold(page, ["KeyW"], 155), /^[56]\d km\/h, 0 of 4/);
    assert.match(await hold(page, ["KeyS"], 270), /^-\d+ km\/h/);
    assert.match(await hold(page, ["KeyR"], 60), /^0 km\/h, 4 of 4/);
  }));
