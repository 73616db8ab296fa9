// The official TypeScript client on HTTP, in both eras: client.ts FOLDER, after client.py.
// It is sent to the inbox, and its one call ends with the write's result.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";

import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";

type Graph = { entities: { name: string }[] };

const STATELESS = "2026-07-28";
const folder = process.argv[2] ?? assert.fail("name the folder");
const program = process.env.GATEWAY ?? assert.fail("set GATEWAY");

const options = ["serve", "--port", "0", "--wait", "50s", "--config", join(folder, "gateway.json")];
const gateway = spawn(program, options, { stdio: ["ignore", "pipe", "inherit"] });
process.on("exit", () => gateway.kill());
const [firstLine] = await once(createInterface(gateway.stdout), "line");
const endpoint = new URL("/mcp", firstLine.split(" ").at(-1));
const accounts = JSON.parse(readFileSync(join(folder, "gateway.accounts.json"), "utf8"));

async function approveAt(page: string): Promise<void> {
  const authorization = `Basic ${btoa(`owner:${accounts.approvers.owner}`)}`;
  assert.equal((await fetch(page)).status, 401);
  assert.match(await (await fetch(page, { headers: { authorization } })).text(), /create_entities/);

  const headers = { authorization, accept: "application/json", "content-type": "application/json" };
  const { proposal } = (await (await fetch(page, { headers })).json()) as { proposal: { digest: string } };
  const body = JSON.stringify({ action: "approve", digest: proposal.digest });
  assert.equal((await fetch(page, { method: "POST", headers, body })).status, 200);
}

for (const revision of ["2025-11-25", STATELESS]) {
  const era = revision === STATELESS ? { versionNegotiation: { mode: { pin: revision } } } : {};
  const client = new Client({ name: "interop", version: "1" }, { capabilities: { elicitation: { url: {} } }, ...era });
  const visits: Promise<void>[] = [];
  client.setRequestHandler("elicitation/create", ({ params }) => {
    visits.push(approveAt("url" in params ? params.url : assert.fail("a form came")));
    return { action: "accept" };
  });
  const requestInit = { headers: { authorization: `Bearer ${accounts.bearer}` } };
  await client.connect(new StreamableHTTPClientTransport(endpoint, { requestInit }));
  // From here on the client checks each result against its output schema.
  await client.listTools();

  const entities = [{ name: revision, entityType: "revision", observations: [] }];
  const created = await client.callTool({ name: "create_entities", arguments: { entities } });
  await Promise.all(visits);
  assert.equal(visits.length, 1);
  // The server names only what was new, so a second run would have given nothing.
  assert.deepEqual(created.structuredContent, { entities });
  const graph = (await client.callTool({ name: "read_graph", arguments: {} })).structuredContent as Graph;
  assert.equal(graph.entities.at(-1)?.name, revision);
  await client.close();
  console.log(`TypeScript ${revision}: passed`);
}

gateway.kill();
assert.deepEqual(await once(gateway, "exit"), [0, null]);
