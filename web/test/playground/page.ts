import assert from "node:assert/strict";
import { after } from "node:test";
import { setTimeout } from "node:timers/promises";
import type { Page } from "playwright-core";
import { servePlayground } from "../../scripts/playground.js";
import { launchBrowser, PATIENCE_MS, withPage } from "../support/browser.js";

const [server, browser] = await Promise.all([servePlayground(0), launchBrowser()]);
after(() => Promise.all([browser.close(), server.stop()]));

/** Opens the playground for `use`. */
export function withPlayground(use: (page: Page) => Promise<void>): Promise<void> {
  return withPage(browser, server.url, async (page) => {
    await shows(page, "#checksum", /^[0-9a-f]{32}$/);
    await use(page);
  });
}

/** Waits until the page has drawn whatever was done to it. */
export async function drawn(page: Page): Promise<void> {
  await page.evaluate(async () => {
    await new Promise(requestAnimationFrame);
    await new Promise(requestAnimationFrame);
  });
}

/** Waits until an element has this text, and gives it. */
export async function shows(page: Page, selector: string, text: string | RegExp): Promise<string> {
  const deadline = Date.now() + PATIENCE_MS;
  for (;;) {
    const shown = (await page.textContent(selector)) ?? "";
    if (typeof text === "string" ? shown === text : text.test(shown)) return shown;
    if (Date.now() > deadline) {
      const error = (await page.textContent("#error-text")) ?? "";
      assert.fail(`${selector} shows "${shown}", not ${String(text)}. ${error}`);
    }
    await setTimeout(100);
  }
}

/** Drops files on the page, by name and content. */
export async function drop(page: Page, files: Record<string, Uint8Array | string>): Promise<void> {
  const entries = Object.entries(files).map(
    ([name, content]) => [name, Buffer.from(content).toString("base64")] as const,
  );
  const dataTransfer = await page.evaluateHandle((entries) => {
    const transfer = new DataTransfer();
    for (const [name, base64] of entries) {
      const bytes = Uint8Array.from(atob(base64), (char) => char.charCodeAt(0));
      transfer.items.add(new File([bytes], name));
    }
    return transfer;
  }, entries);
  await page.dispatchEvent("canvas", "drop", { dataTransfer });
}

/** Drags the timeline to a tick, and gives the checksum there. */
export async function scrub(page: Page, tick: number): Promise<string | null> {
  await page.fill("#timeline", String(tick));
  await shows(page, "#tick", String(tick));
  return page.textContent("#checksum");
}

export async function boxOf(page: Page, selector: string) {
  const box = await page.locator(selector).boundingBox();
  assert.ok(box, `${selector} is hidden`);
  return box;
}
