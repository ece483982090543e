import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { readFile, writeFile } from "node:fs/promises";
import { type AddressInfo, createServer } from "node:net";
import { join } from "node:path";
import type { TestContext } from "node:test";
import { setTimeout } from "node:timers/promises";
import { web } from "../../scripts/run.js";
import { output, scratch } from "./native.js";

/** Ports on loopback that are free now. */
export async function freePorts(count: number): Promise<number[]> {
  const servers = Array.from({ length: count }, () => createServer().listen(0, "127.0.0.1"));
  await Promise.all(servers.map((server) => once(server, "listening")));
  const ports = servers.map((server) => (server.address() as AddressInfo).port);
  await Promise.all(servers.map((server) => once(server.close(), "close")));
  return ports;
}

/** Runs nginx on loopback until the test ends, as the manual configures it, with a new certificate. */
export async function startNginx(t: TestContext, port: number, relayPort: number): Promise<void> {
  const [key, certificate, pid] = ["key.pem", "cert.pem", "nginx.pid"].map((it) =>
    join(scratch, it),
  );
  assert.ok(key && certificate && pid);
  const request =
    "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=127.0.0.1";
  await output("openssl", [...request.split(" "), "-keyout", key, "-out", certificate]);

  const manual = await readFile(join(web, "../docs/multiplayer.md"), "utf8");
  const server = (/```nginx\n([^`]+)/.exec(manual)?.[1] ?? "")
    .replace("listen 443", `listen 127.0.0.1:${port}`)
    .replace(/\S+fullchain.pem/, `"${certificate}"`)
    .replace(/\S+privkey.pem/, `"${key}"`)
    .replace(":7001", `:${relayPort}`);
  const folders = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"];
  const quiet = `access_log off; ${folders.map((name) => `${name}_temp_path ${name};`).join(" ")}`;
  const main = `daemon off; master_process off; pid "${pid}"; events {}`;
  await writeFile(join(scratch, "nginx.conf"), `${main} http { ${quiet} ${server} }`);

  const args = ["-p", scratch, "-c", "nginx.conf", "-e", "stderr"];
  const nginx = spawn(process.env.NGINX ?? "nginx", args, {
    stdio: ["ignore", "ignore", "inherit"],
  });
  t.after(() => nginx.kill());
  const failure = once(nginx, "exit").then(() => assert.fail("nginx has stopped"));
  // It writes this file once it listens.
  while (!existsSync(pid)) await Promise.race([setTimeout(50), failure]);
}
