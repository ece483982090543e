// Follows docs/web-multiplayer.md with the packed package, in real browsers.
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { copyFile, mkdir, readFile, symlink, writeFile } from "node:fs/promises";
import { delimiter, join } from "node:path";
import { after, before, test } from "node:test";
import type { Browser, Page } from "playwright-core";
import { build, createServer, preview, type PreviewServer } from "vite";
import { web } from "../../scripts/run.js";
import { launchBrowser, PATIENCE_MS, withPage } from "../support/browser.js";
import { output, scratch } from "../support/native.js";
import { installPackage, NPM } from "../support/package.js";
import { NODE_PROGRAM, start, startRelay, until } from "./relays.js";

const STEP = "    world.step();\n";
const FAULT = `if (tick === 150 && "isFaulty" in globalThis) {
  world.body(state.players[1].ball).applyImpulse([Math.random(), 0, 0]);
}`;
const RENDER = "scene.render();";
const MESHES = `document.title = scene.meshes
  .filter((mesh) => mesh.isEnabled())
  .map(({ name, position }) => name + position.asArray().map((it) => Math.round(100 * it)))
  .sort();`;
const PAGES = {
  "engine.html": `<link rel="icon" href="data:,"><script type="module">
    import { loadEngine } from "samestep";
    loadEngine().then((engine) => (document.title = engine.createWorld().checksum()));
  </script>`,
  // Nothing drives Firefox, and without a display it has no WebGL.
  "alone.html": `<script type="module">
    import { join } from "samestep/game";
    import game from "./game.js";
    const input = ({ tick }) => ({ x: Math.sin(tick / 9), z: Math.cos(tick / 7), fire: true });
    join(decodeURIComponent(location.hash.slice(1)), game, { input })
      .then((match) => match.finished.then(() => match.tick + " " + match.checksum()))
      .catch(String)
      .then((result) => fetch("/result?" + encodeURIComponent(result)));
  </script>`,
};
/** The page needs only loopback, and a new profile would otherwise call Mozilla's services. */
const FIREFOX_PREFERENCES = `
  user_pref("network.dns.disabled", true);
  user_pref("network.proxy.type", 0);
  user_pref("network.captive-portal-service.enabled", false);
  user_pref("network.connectivity-service.enabled", false);`;

const hasRust = (folder: string) =>
  ["cargo", "cargo.exe"].some((it) => existsSync(join(folder, it)));
const PATH = process.env.PATH?.split(delimiter).filter((folder) => !hasRust(folder));
const env = { ...process.env, PATH: PATH?.join(delimiter) };
const npxRelay = (...flags: string[]) =>
  startRelay([...NPM, "exec", "--offline", "--", "samestep"], ["--mode=rollback", ...flags], env);

let server: PreviewServer;
let browsers: [Browser, Browser];
const results: string[] = [];
const address = (page = "") => `${server.resolvedUrls?.local[0] ?? ""}${page}`;

/** Writes the code blocks of a page of the manual that begin with a file's name. */
async function writeExamples(page: string, folder: string, edit: (code: string) => string) {
  const text = await readFile(join(web, "../docs", page), "utf8");
  for (const [, code = "", name = ""] of text.matchAll(
    /^```\w+\n((?:\/\/|<!--) (\w+\.\w+)\b.*?)^```/gms,
  )) {
    await writeFile(join(scratch, folder, name), edit(code));
  }
}

before(async () => {
  await installPackage();
  await symlink(
    join(web, "node_modules/@babylonjs"),
    join(scratch, "node_modules/@babylonjs"),
    "junction",
  );
  await writeExamples("web-multiplayer.md", "", (code) => code.replace(STEP, FAULT + STEP));
  await mkdir(join(scratch, "range"));
  await copyFile(join(scratch, "index.html"), join(scratch, "range/index.html"));
  await writeExamples("babylon.md", "range", (code) => code.replace(RENDER, RENDER + MESHES));
  for (const [name, html] of Object.entries(PAGES)) await writeFile(join(scratch, name), html);

  const common = { root: scratch, logLevel: "error" } as const;
  const input = ["index.html", ...Object.keys(PAGES)].map((name) => join(scratch, name));
  await build({ ...common, build: { minify: false, rolldownOptions: { input } } });
  server = await preview({ ...common, preview: { host: "127.0.0.1", port: 0 } });
  server.httpServer.prependListener("request", ({ url = "" }: { url?: string }) => {
    if (url.startsWith("/result?")) results.push(decodeURIComponent(url.slice("/result?".length)));
  });
  browsers = await Promise.all([launchBrowser(), launchBrowser()]);
});

after(() => Promise.all([server.close(), ...browsers.map((browser) => browser.close())]));

/** A page in each browser: the guide's, unless another is given. */
function withPages(use: (first: Page, second: Page) => Promise<void>, url = address()) {
  return withPage(browsers[0], url, (first) =>
    withPage(browsers[1], url, (second) => use(first, second)),
  );
}

/** Joins at a frame rate, and holds keys down. While it `isHidden`, frames and timers stop. */
async function enter(page: Page, invite: string, frameRate: number, ...keys: string[]) {
  // Tiny, since it is drawn in software.
  await page.evaluate(`
    Object.assign(document.querySelector("canvas"), { width: 96, height: 48 });
    const repeat = setInterval;
    setInterval = (call, time) => repeat(() => globalThis.isHidden || call(), time);
    requestAnimationFrame = (draw) => setTimeout(function frame() {
      if (globalThis.isHidden) setTimeout(frame, 100);
      else draw(performance.now());
    }, 1000 / ${frameRate});`);
  await page.fill("input", invite);
  await page.press("input", "Enter");
  for (const key of keys) await page.keyboard.down(key);
}

async function shows(page: Page, pattern: RegExp) {
  const text = page.locator("pre");
  await text
    .filter({ hasText: pattern })
    .or(text.filter({ hasText: "Reload" }))
    .waitFor();
  const shown = await text.innerText();
  assert.match(shown, pattern);
  return shown;
}

async function agree(relay: Awaited<ReturnType<typeof npxRelay>>, ...pages: Page[]) {
  const { tick, checksum, in_sync } = await relay.report();
  assert.equal(in_sync, true);
  const end = new RegExp(`^finished, tick ${String(tick)}, ${String(checksum)}`);
  for (const page of pages) await shows(page, end);
  return { tick, checksum };
}

test("its rules pass their checks, and TypeScript infers their types", async () => {
  assert.equal(await output(process.execPath, ["check.js"]), "in sync up to tick 600\n");
  const tsc = join(web, "node_modules/typescript/bin/tsc");
  const options = "--strict --allowJs --checkJs --noEmit --module nodenext --target es2022";
  await output(process.execPath, [tsc, ...options.split(" "), "check.js"]);
});

test("two browsers agree for 600 ticks at different frame rates, with a late join", () =>
  withPages(async (first, second) => {
    const relay = await npxRelay("--start-with=1", "--ticks=600");
    await enter(first, relay.first, 22, "Space", "ArrowRight");
    await shows(first, /^playing, tick \d{2}/);
    await enter(second, relay.second, 60, "Space", "ArrowUp");
    assert.equal((await agree(relay, first, second)).tick, 600);
    await shows(first, /has fallen/);
    assert.match(relay.printed.stderr, /joined seat=1 tick=\d{2}/);
  }));

test("under Vite's development server, Babylon's own bodies agree and so do their meshes", async (t) => {
  const vite = await createServer({
    root: join(scratch, "range"),
    logLevel: "error",
    server: { host: "127.0.0.1", port: 0, fs: { allow: [scratch, web] } },
  });
  t.after(() => vite.close());
  await vite.listen();
  await withPages(async (first, second) => {
    const relay = await startRelay(NODE_PROGRAM, ["--mode=rollback", "--start-with=1"]);
    await enter(first, relay.first, 22, "Space");
    await shows(first, /^playing, tick \d{2}/);
    await enter(second, relay.second, 40, "Space");
    await until(async () => (await first.title()).includes("bullet of 1"));
    await until(async () => (await second.title()).includes("bullet of 0"));
    relay.child.kill("SIGINT");
    await agree(relay, first, second);
    assert.match(await first.title(), /^bullet.*floor.*target 2/);
    assert.equal(await first.title(), await second.title());
  }, vite.resolvedUrls?.local[0]);
});

test("an injected Math.random is named by its tick and body", () =>
  withPages(async (first, second) => {
    const relay = await npxRelay();
    await second.evaluate("globalThis.isFaulty = true");
    await Promise.all([enter(first, relay.first, 30), enter(second, relay.second, 20)]);
    for (const page of [first, second]) {
      await shows(page, /^desync at tick 150: players 0, 1 differ\s+body "ball1": linear_velocity/);
    }
    assert.equal((await relay.ended).code, 1);
  }));

test("a hidden tab keeps up, and a frozen one joins again", () =>
  withPages(async (first, second) => {
    const relay = await startRelay(
      [process.execPath, "node_modules/samestep/dist/cli/main.js"],
      [],
    );
    await Promise.all([enter(first, relay.first, 10, "Space"), enter(second, relay.second, 10)]);
    await shows(second, /^playing/);
    const tickOf = async (page: Page) => Number(/tick (\d+)/.exec(await shows(page, /tick/))?.[1]);
    const hiddenAt = await tickOf(first);
    await second.evaluate("globalThis.isHidden = true");
    await until(async () => (await tickOf(first)) > hiddenAt + 6 * 60);
    await second.evaluate("globalThis.isHidden = false");
    assert.doesNotMatch(relay.printed.stderr, /dropped|left/);

    // A page stands still for as long as its dialog is open.
    const [dialog] = await Promise.all([
      second.waitForEvent("dialog"),
      second.evaluate("setTimeout(alert)"),
    ]);
    await until(() => relay.printed.stderr.includes("dropped"));
    const droppedAt = await tickOf(first);
    await dialog.dismiss();
    await until(async () => (await tickOf(second)) > droppedAt + 60);
    relay.child.kill("SIGINT");
    await agree(relay, first, second);
  }));

test("Chromium and Firefox agree", { timeout: 2 * PATIENCE_MS }, () =>
  withPage(browsers[0], address(), async (page) => {
    const relay = await npxRelay("--ticks=600");
    const profile = join(scratch, "firefox");
    await mkdir(profile);
    await writeFile(join(profile, "user.js"), FIREFOX_PREFERENCES);
    const url = address(`alone.html#${encodeURIComponent(relay.second)}`);
    const firefox = start([
      process.env.FIREFOX ?? "firefox",
      "--headless",
      "--no-remote",
      "--profile",
      profile,
      url,
    ]);
    await enter(page, relay.first, 20, "Space", "ArrowLeft");
    const { checksum } = await agree(relay, page);
    await until(() => results.length > 0);
    assert.deepEqual(results, [`600 ${String(checksum)}`]);
    firefox.child.kill();
    await firefox.ended;
  }),
);

test("a page that imports only the engine downloads no netcode", () =>
  withPage(browsers[0], address("engine.html"), async (page) => {
    await until(() => page.title());
    const files = await page.evaluate(() =>
      performance.getEntriesByType("resource").map((it) => it.name),
    );
    const wasm = files.filter((name) => name.endsWith(".wasm"));
    assert.match(wasm.join(), /^[^,]*samestep_bg[^,]*$/);
    for (const file of files.filter((name) => name.endsWith(".js"))) {
      assert.doesNotMatch(await (await fetch(file)).text(), /WebSocket/);
    }
  }));
