// Runs the probe's WebAssembly build as a program, with standard input and output.
import { readFileSync } from "node:fs";

const input = readFileSync(0);
const memory = (start, length) => new Uint8Array(instance.exports.memory.buffer, start, length);
const host = {
  input_length: () => input.length,
  read_input: (to) => memory(to, input.length).set(input),
  write_output: (from, length) => process.stdout.write(memory(from, length).slice()),
};
const { instance } = await WebAssembly.instantiate(readFileSync(process.argv[2]), { host });
process.exitCode = instance.exports.main(0, 0);
