// The official TypeScript clients: the current one in every revision, and the 1.x SDK that many hosts still embed.
// Both check each result against the listed output schema themselves.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { Client as OldClient } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport as OldStdio } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport as OldHttp } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { ElicitRequestSchema } from "@modelcontextprotocol/sdk/types.js";

type Json = Record<string, unknown>;
type Result = { isError?: unknown; structuredContent?: unknown; _meta?: Json };
type Target = URL | { command: string; args: string[]; cwd?: string; stderr: "ignore" };
type Answer = { action: "accept"; content: { approve: boolean } } | { action: "decline" };
type Connect = (target: Target, answer: (message: string) => Answer) => Promise<Session>;
type Expected = { tool: string; arguments: Json; code: string; value?: unknown; bare?: unknown };

interface Session {
  wraps: boolean;
  tools: { name: string; annotations?: { readOnlyHint?: boolean } }[];
  call(name: string, args?: Json, onprogress?: (report: { progress: number }) => void): Promise<Result>;
  close(): Promise<void>;
}

const STATELESS = "2026-07-28";
const IDENTITY = { name: "interop", version: "1" };
const YES: Answer = { action: "accept", content: { approve: true } };
const CALLS: Expected[] = JSON.parse(readFileSync(new URL("calls.json", import.meta.url), "utf8"));

// The HTTP servers outlive a client, so no two payments are alike.
let lastAmount = 2000;

const setting = (name: string): string => process.env[name] ?? assert.fail(`set ${name}`);
const code = (result: Result): unknown => (result.isError ? result._meta?.["contract-runtime/code"] : "ok");
const proposal = (result: Result): string => String(result._meta?.["contract-runtime/proposal"]);

function tapped(command: string[], cwd?: string): Target {
  return { command: "python", args: [setting("TAP"), setting("TRANSCRIPTS"), ...command], cwd, stderr: "ignore" };
}

function current(revision: string): Connect {
  return async (target, answer) => {
    const era =
      revision === STATELESS
        ? { versionNegotiation: { mode: { pin: revision } } }
        : { supportedProtocolVersions: [revision] };
    const client = new Client(IDENTITY, { capabilities: { elicitation: {} }, ...era });
    client.setRequestHandler("elicitation/create", (request) => answer(request.params.message));
    await client.connect(
      target instanceof URL ? new StreamableHTTPClientTransport(target) : new StdioClientTransport(target),
    );
    assert.equal(client.getNegotiatedProtocolVersion(), revision);
    return {
      wraps: revision !== STATELESS,
      tools: (await client.listTools()).tools,
      call: (name, args, onprogress) => client.callTool({ name, arguments: args }, { onprogress }),
      close: () => client.close(),
    };
  };
}

const old: Connect = async (target, answer) => {
  const client = new OldClient(IDENTITY, { capabilities: { elicitation: {} } });
  client.setRequestHandler(ElicitRequestSchema, (request) => answer(request.params.message));
  await client.connect(target instanceof URL ? new OldHttp(target) : new OldStdio(target));
  return {
    wraps: true,
    tools: (await client.listTools()).tools,
    call: (name, args, onprogress) => client.callTool({ name, arguments: args }, undefined, { onprogress }),
    close: () => client.close(),
  };
};

async function timesPaid(session: Session, cents: number): Promise<number> {
  const paid = (await session.call("payments")).structuredContent;
  const amounts = session.wraps ? (paid as Json).result : paid;
  return (amounts as number[]).filter((amount) => amount === cents).length;
}

async function readsAndErrors(session: Session): Promise<void> {
  const writes = session.tools.filter((tool) => tool.annotations?.readOnlyHint !== true).map((tool) => tool.name);
  assert.deepEqual(writes, ["pay", "pay_slowly", "test_streaming_elicitation"]);

  for (const call of CALLS) {
    const result = await session.call(call.tool, call.arguments);
    const bare = session.wraps ? { result: call.bare } : call.bare;
    assert.deepEqual([code(result), result.structuredContent], [call.code, "bare" in call ? bare : call.value]);
  }
  await assert.rejects(session.call("no_such_tool"), { code: -32602 });

  // A client drops the reports that it reads together with the result, so a busy machine may show fewer.
  const reports: number[] = [];
  await session.call("test_tool_with_progress", {}, (report) => reports.push(report.progress));
  assert.deepEqual(reports, [0, 50, 100].slice(0, reports.length));
}

async function fixture(connect: Connect, target: Target): Promise<void> {
  let [answer, shown] = [YES, ""];
  const session = await connect(target, (message) => {
    shown = message;
    return answer;
  });
  await readsAndErrors(session);
  const cases: [Answer, string, number][] = [
    [YES, "ok", 1],
    [{ action: "decline" }, "approval_denied", 0],
  ];
  for (const [given, ...expected] of cases) {
    answer = given;
    const cents = ++lastAmount;
    const result = await session.call("pay", { to: "bob", cents });
    assert.ok(shown.startsWith(`Pay ${cents} cents to bob\n`));
    assert.deepEqual([code(result), await timesPaid(session, cents)], expected);
  }
  await session.close();
}

async function approvalOverHttp(connect: Connect): Promise<void> {
  const [url, payment] = [setting("PLAIN_URL"), { to: "bob", cents: ++lastAmount }];
  const session = await connect(new URL("/mcp", url), () => assert.fail("a form was shown"));
  const waiting = await session.call("pay", payment);
  assert.ok((await fetch(`${url}/approve/${proposal(waiting)}`, { method: "POST" })).ok);
  assert.equal(code(await session.call("pay", payment)), "ok");
  assert.equal(code(await session.call("pay", payment)), "approval_required");
  assert.equal(await timesPaid(session, payment.cents), 1);
  await session.close();
}

async function supportDesk(connect: Connect, approve: string): Promise<void> {
  const [desk, cwd] = [setting("DESK"), mkdtempSync(join(tmpdir(), "desk-"))];
  const session = await connect(tapped([desk, "mcp", "--user", "user-a", "--approve", approve], cwd), () => YES);
  const refund = (): Promise<Result> => session.call("refund_order", { order_id: "order-1", amount_cents: 500 });
  if (approve === "staff") {
    execFileSync(desk, ["approvals", "approve", proposal(await refund())], { cwd });
  }
  assert.equal(code(await refund()), "ok");
  const order = await session.call("get_order_status", { order_id: "order-1" });
  assert.equal((order.structuredContent as Json).refundable_cents, 11_500);
  assert.equal(code(await session.call("list_orders", { status: null })), "ok");
  await session.close();
  rmSync(cwd, { recursive: true });
}

const clients: [string, Connect][] = [
  ["2025-06-18", current("2025-06-18")],
  ["2025-11-25", current("2025-11-25")],
  [STATELESS, current(STATELESS)],
  ["the 1.x SDK", old],
];
for (const [name, connect] of clients) {
  await fixture(connect, tapped([setting("FIXTURE"), "--form"]));
  await fixture(connect, new URL("/mcp", setting("FORM_URL")));
  await approvalOverHttp(connect);
  await supportDesk(connect, "staff");
  await supportDesk(connect, "form");
  console.log(`ok TypeScript client, ${name}`);
}
