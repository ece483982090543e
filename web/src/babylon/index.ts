export { SamestepPlugin } from "./plugin.js";
export type { SceneRules } from "./match/rules.js";
