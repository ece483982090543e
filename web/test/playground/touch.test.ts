import assert from "node:assert/strict";
import { test } from "node:test";
import type { Page } from "playwright-core";
import { boxOf, drawn, shows, withPlayground } from "./page.js";

interface Finger {
  x: number;
  y: number;
}

async function picture(page: Page): Promise<string> {
  await drawn(page);
  return (await page.screenshot({ clip: await boxOf(page, "canvas") })).toString("base64");
}

/** Turns the page into a phone's. */
async function phone(page: Page) {
  await page.setViewportSize({ width: 360, height: 560 });
  const device = await page.context().newCDPSession(page);
  await device.send("Emulation.setTouchEmulationEnabled", { enabled: true, maxTouchPoints: 2 });
  const send = (type: "touchStart" | "touchMove" | "touchEnd", fingers: Finger[]) =>
    device.send("Input.dispatchTouchEvent", {
      type,
      touchPoints: fingers.map((finger, id) => ({ ...finger, id })),
    });
  /** Puts fingers down at the first places, and moves them through the rest. */
  const hold = async (...places: Finger[][]) => {
    for (const [index, at] of places.entries()) await send(index ? "touchMove" : "touchStart", at);
  };
  const lift = () => send("touchEnd", []);
  const middle = async (selector: string) => {
    await page.locator(selector).scrollIntoViewIfNeeded();
    const { x, y, width, height } = await boxOf(page, selector);
    return { x: x + width / 2, y: y + height / 2 };
  };
  const tap = async (selector: string) => {
    await hold([await middle(selector)]);
    await lift();
  };
  return { hold, lift, middle, tap };
}

test("on a phone, fingers orbit, zoom, reset the view and throw", () =>
  withPlayground(async (page) => {
    const { hold, lift, tap } = await phone(page);
    const fingers = (...xs: number[]) => xs.map((x) => ({ x, y: 250 }));
    const start = await picture(page);
    await hold(fingers(180), fingers(220)).then(lift);
    const orbited = await picture(page);
    await hold(fingers(160, 200), fingers(120, 240)).then(lift);
    assert.equal(new Set([start, orbited, await picture(page)]).size, 3);
    await tap("#reset-view");
    assert.ok((await picture(page)) === start, "the view is as it was");
    await tap("#throw");
    await shows(page, "#tick", /^[1-9]/);
    assert.ok(await page.isHidden("#stick"));
  }));

test("on a phone, a chosen game comes into view, and nothing covers the stick but an error", () =>
  withPlayground(async (page) => {
    const { tap } = await phone(page);
    await tap("[data-scene=football]");
    await shows(page, "#news", /^Kick-off/);
    assert.ok((await boxOf(page, "canvas")).y > 0);
    await page.keyboard.press("Space");
    await page.setViewportSize({ width: 740, height: 360 });
    const [status, stick] = [await boxOf(page, "#status"), await boxOf(page, "#stick")];
    assert.ok(status.y + status.height < stick.y && stick.y + stick.height < 360);

    await page.fill("#invite", "wrong");
    await page.press("#invite", "Enter");
    await page.evaluate((y) => scrollTo(0, y), stick.y + stick.height / 2 - 20);
    const covering = await page.evaluate(
      (x) => document.elementFromPoint(x, 20)?.closest("#error") !== null,
      stick.x + stick.width / 2,
    );
    assert.ok(covering);
  }));

test("a thumb on the stick steers, also off the pad, and a second finger presses a button", () =>
  withPlayground(async (page) => {
    await page.click("[data-scene=sumo]");
    assert.ok(await page.isHidden("#stick"), "a mouse gets no stick");
    const { hold, lift, middle, tap } = await phone(page);
    const pad = await middle("#stick");
    await hold([pad], [{ x: pad.x + 150, y: pad.y }]);
    await shows(page, "#scores", /You-\d/);
    await lift();

    await tap("[data-scene=drive]");
    await shows(page, "#figures", /^-?0 km/);
    const stick = await middle("#stick");
    const back = { x: stick.x, y: stick.y + 50 };
    await hold([stick], [back]);
    await shows(page, "#figures", /^-([5-9]|\d\d) km/);
    await lift();

    await tap("[data-scene=walk]");
    const [thumb, crouch] = [await middle("#stick"), await middle("[data-key=KeyC]")];
    await hold([{ ...thumb, y: thumb.y - 50 }]);
    await shows(page, "#figures", /^Standing on the (stairs|deck)/);
    await hold([{ ...thumb, y: thumb.y - 50 }, crouch]);
    await shows(page, "#figures", /^Crouching/);
    await lift();
    await tap("[data-key=KeyR]");
    await shows(page, "#figures", "Standing on the floor, 0.0 m up");
  }));
