import { loadEngine } from "../src/index.js";
import { samestep } from "./samestep.js";
import { cases } from "./scenes.js";
const engine = await loadEngine(); const sc = cases(engine)[process.argv[2] as "pile"];
let best = 1e9;
for (let r = 0; r < Number(process.argv[3]); r++) { const s = samestep(engine, sc);
for (let t = 0; t < sc.ticks[0]; t++) s.step();
const t0 = performance.now(); for (let t = sc.ticks[0]; t < sc.ticks[1]; t++) s.step();
best = Math.min(best, (performance.now() - t0) / (sc.ticks[1] - sc.ticks[0])); s.dispose(); }
console.log(process.argv[2], best);
