import assert from "node:assert/strict";
import { test } from "node:test";
import { boxOf, drawn, drop, shows, withPlayground } from "./page.js";

test("Space pauses, a chosen tab does nothing, and controls keep their own keys", () =>
  withPlayground(async (page) => {
    await page.click("[data-scene=sumo]");
    await shows(page, "#tick", /^[1-9]/);
    await page.keyboard.press("Space");
    await shows(page, "#play", "Play");
    const checksum = await page.textContent("#checksum");
    await page.click("[data-scene=sumo]");
    await page.press("#fps", "ArrowLeft");
    await shows(page, "#fps + output", "59 fps");
    await drawn(page);
    assert.equal(await page.textContent("#checksum"), checksum);

    await page.click("#bots", { position: { x: 2, y: 8 } });
    await shows(page, "#scores", /^● You[^●]*● Bot 1[^●]*$/);
    await page.keyboard.press("ArrowRight");
    assert.equal(await page.inputValue("#bots"), "1", "after a drag the arrows steer");

    await page.fill("#invite", "wrong");
    await page.keyboard.press("Enter");
    await page.keyboard.press("KeyW");
    assert.equal(await page.inputValue("#invite"), "wrong");
    assert.ok(await page.isVisible("#error"));
    await page.keyboard.press("Escape");
    assert.ok(await page.isHidden("#error"));
    await page.press("#invite", "Enter");
    await page.click("#step");
    assert.ok(await page.isHidden("#error"));
  }));

test("after Back, a slider agrees with its label", () =>
  withPlayground(async (page) => {
    await page.fill("#speed", "50");
    await page.goto("about:blank");
    await page.goBack();
    await shows(page, "#checksum", /^[0-9a-f]{32}$/);
    const speed = await page.inputValue("#speed");
    assert.equal(await page.textContent("#speed + output"), `${speed} m/s`);
  }));

test("nothing covers the readings, and Throw and errors are in sight at any width", () =>
  withPlayground(async (page) => {
    await drop(page, { "empty.replay": "" });
    for (const width of [1000, 900, 700, 360]) {
      await page.setViewportSize({ width, height: 560 });
      const [readings, scene] = [await boxOf(page, ".readings"), await boxOf(page, ".cards")];
      assert.ok(readings.y + readings.height <= scene.y + 1, `the readings at ${width}`);
      const button = await boxOf(page, "#throw");
      assert.ok(button.y + button.height <= 560, `Throw at ${width}`);
    }
    const [scene, table] = [await boxOf(page, "canvas"), await boxOf(page, "#results")];
    assert.ok(table.y >= scene.y + scene.height);
    await page.locator("footer").scrollIntoViewIfNeeded();
    assert.ok((await boxOf(page, "#error")).y >= 0);

    await page.click("[data-scene=sumo]");
    await page.fill("#bots", "7");
    await shows(page, "#scores", /Bot 7/);
    const [ring, scores] = [await boxOf(page, "canvas"), await boxOf(page, "#scores")];
    assert.ok(scores.height < ring.height / 2, "eight scores hang over the ring");
  }));

test("without WebGL the page says so, and offers no controls", () =>
  withPlayground(async (page) => {
    await page.addInitScript("HTMLCanvasElement.prototype.getContext = () => null");
    await page.reload();
    await shows(page, "#error-text", /needs WebGL 2/);
    assert.ok(await page.isVisible("#error"));
    assert.equal(await page.locator("button:visible").count(), 0);
  }));
