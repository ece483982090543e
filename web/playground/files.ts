import type { Engine } from "../src/index.js";
import { input, messageOf, on } from "./dom.js";
import { ReplaySession } from "./sessions/replay.js";
import { SceneSession } from "./sessions/scene.js";
import type { Session } from "./sessions/session.js";

/** The engine's own limit, checked here so that a huge file is not even read. */
const MAX_BYTES = 512 << 20;

/** Calls `open` with whatever is dropped on the page or chosen in its dialog. */
export function watchFiles(open: (files: File[]) => void): void {
  const picker = input("files");
  on("open", "click", () => picker.click());
  on("files", "change", () => {
    open([...(picker.files ?? [])]);
    picker.value = "";
  });
  for (const type of ["dragover", "dragleave", "drop"] as const) {
    addEventListener(type, (event) => {
      if (!event.dataTransfer?.types.includes("Files")) return;
      event.preventDefault();
      document.body.classList.toggle("dragging", type === "dragover");
      if (type === "drop") open([...event.dataTransfer.files]);
    });
  }
}

/** Opens a replay, an invite, or a glTF file. Any further files are that one's buffers. */
export async function openFiles(
  engine: Engine,
  files: File[],
  join: (invite: string) => Session,
): Promise<Session | undefined> {
  const main = files.find(isNamedGltf) ?? files[0];
  if (!main) return undefined;
  try {
    const size = files.reduce((sum, file) => sum + file.size, 0);
    if (size > MAX_BYTES) throw new Error(`it has ${size} bytes; it must be at most 512 MiB`);
    if (/\.invite$/i.test(main.name)) return join(asAscii(await main.arrayBuffer()));
    const bytes = await main.arrayBuffer();
    if (!(await isGltf(main))) return openReplay(bytes, main.name);
    const buffers = await byBaseName(files.filter((file) => file !== main));
    const scene = engine.loadGltf(bytes, { files: buffers });
    return new SceneSession("scene", scene, { name: main.name });
  } catch (cause) {
    throw new Error(`${main.name}: ${messageOf(cause)}`, { cause });
  }
}

function openReplay(bytes: ArrayBuffer, name: string): Session {
  try {
    return new ReplaySession(new Uint8Array(bytes), name);
  } catch (cause) {
    if (/\.(replay|json)$/i.test(name)) throw cause;
    const kinds = "the playground opens .glb, .gltf, .replay and .invite files";
    throw new Error(`${messageOf(cause)}; ${kinds}`, { cause });
  }
}

/** An invite is ASCII, so this reads it in any Unicode encoding. It is far shorter than the cut. */
function asAscii(bytes: ArrayBuffer): string {
  const head = new Uint8Array(bytes).subarray(0, 16 << 10);
  return new TextDecoder().decode(head.filter((byte) => byte > 0 && byte < 128));
}

async function isGltf(file: File): Promise<boolean> {
  return isNamedGltf(file) || (await file.slice(0, 4).text()) === "glTF";
}

function isNamedGltf(file: File): boolean {
  return /\.(glb|gltf)$/i.test(file.name);
}

/** A browser tells a file's name but not its folder, so a path finds the file that it ends in. */
async function byBaseName(files: File[]): Promise<Record<string, ArrayBuffer>> {
  const contents = new Map<string | undefined, ArrayBuffer>();
  for (const file of files) contents.set(file.name, await file.arrayBuffer());
  return new Proxy({}, { get: (_, path) => contents.get(String(path).split("/").at(-1)) });
}
