import { web } from "../../scripts/run.js";
import { output } from "./native.js";

/** Runs the JavaScript in some Markdown as one program, and gives what it prints. */
export function runExamples(text: string, before = "", after = ""): Promise<string> {
  const examples = [...text.matchAll(/^```js\n(.*?)^```/gms)].map(([, code]) => code);
  const program = [before, ...examples, after].join("\n");
  return output(process.execPath, ["--input-type=module", "--eval", program], web);
}
