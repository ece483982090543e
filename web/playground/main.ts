import { loadEngine } from "../src/index.js";
import { App } from "./app.js";
import { labelSliders, showError } from "./dom.js";

labelSliders();
try {
  new App(await loadEngine(new URL("playground.wasm", import.meta.url))).run();
} catch (error) {
  document.body.classList.add("failed");
  showError(error);
}
