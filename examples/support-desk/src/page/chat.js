// A small reader of the AI SDK's UI message stream. An application with a bundler would use `useChat` instead.

/**
 * @typedef {{summary: string | null, tool: string, fields: {name: string, value: string}[]}} Preview
 * @typedef {{proposalId: string, digest: string, preview: Preview, revealed: Record<string, string>, why: string, remark: string | null}} Descriptor
 * @typedef {{type: string, delta: string, toolCallId: string, toolName: string, output: unknown, preliminary?: boolean,
 *   errorText: string, approvalId: string, approvalDescriptor: Descriptor}} Chunk
 * @typedef {{title: string, card: HTMLElement}} Shown
 */

const log = /** @type {HTMLElement} */ (document.getElementById("log"));
const composer = /** @type {HTMLFormElement} */ (document.getElementById("composer"));
const words = /** @type {HTMLInputElement} */ (document.getElementById("words"));
const chatId = crypto.randomUUID();
/** @type {Map<string, Shown>} */
const calls = new Map();
let prose = element("p", "");
let lastPost = Promise.resolve();

/**
 * Strings become text nodes, so nothing that a model or a tool wrote is ever markup.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag @param {string} className @param {(Node | string)[]} children
 */
function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

/** @param {[string, string][]} pairs */
function values(pairs) {
  const code = (/** @type {string} */ text) => element("code", "", element("bdi", "", text));
  return element(
    "dl",
    "values",
    ...pairs.flatMap(([name, value]) => [element("dt", "", code(name)), element("dd", "", code(value))]),
  );
}

/** @param {string} callId @param {string} tone @param {string} state @param {Node[]} content */
function showCall(callId, tone, state, ...content) {
  const call = calls.get(callId);
  if (!call) return;
  const headline = element(
    "div",
    "headline",
    element("h2", "", element("bdi", "", call.title)),
    element("span", `badge ${tone}`, state),
  );
  call.card.replaceChildren(headline, ...content);
}

/** @param {Chunk} chunk */
function askForDecision({ toolCallId, approvalId, approvalDescriptor: descriptor }) {
  const { proposalId, digest, preview, revealed, why, remark } = descriptor;
  const call = calls.get(toolCallId);
  if (call) call.title = preview.summary ?? preview.tool;

  /** @param {string} label @param {string} className @param {boolean} approved */
  const button = (label, className, approved) => {
    const made = element("button", className, label);
    made.onclick = () => {
      showCall(toolCallId, "running", "Sending your decision");
      words.focus();
      const approval = { id: approvalId, approved, descriptor: { digest } };
      post("assistant", [{ type: "dynamic-tool", toolCallId, state: "approval-responded", approval }]);
    };
    return made;
  };
  const link = Object.assign(element("a", "button", "Open in the inbox"), {
    href: `/proposals/${proposalId}`,
    target: "_blank",
  });
  const buttons = element("div", "buttons", button("Approve", "primary", true), button("Deny", "danger", false), link);
  const fields = values(preview.fields.map(({ name, value }) => [name, revealed[name] ?? value]));
  showCall(
    toolCallId,
    "pending",
    "Waiting",
    fields,
    element("p", remark ? "notice warn" : "muted", remark ?? why),
    element("div", "decision", buttons),
  );
}

/** @param {Chunk} chunk */
function show(chunk) {
  const { type, toolCallId } = chunk;
  if (type === "text-start" || type === "reasoning-start") {
    prose = log.appendChild(element("p", type === "text-start" ? "" : "reasoning"));
  } else if (type === "text-delta" || type === "reasoning-delta") {
    prose.append(chunk.delta);
  } else if (type === "tool-input-available") {
    calls.get(toolCallId)?.card.querySelector(".pending")?.closest("section")?.remove();
    calls.set(toolCallId, { title: chunk.toolName, card: log.appendChild(element("section", "card stack")) });
    showCall(toolCallId, "running", "Running");
  } else if (type === "tool-approval-request") {
    askForDecision(chunk);
  } else if (type === "tool-output-available") {
    const members = Object.entries(typeof chunk.output === "object" ? (chunk.output ?? {}) : { result: chunk.output });
    const result = values(members.map(([name, value]) => [name, JSON.stringify(value)]));
    showCall(toolCallId, chunk.preliminary ? "pending" : "good", chunk.preliminary ? "Not finished" : "Done", result);
  } else if (type === "tool-output-error") {
    showCall(toolCallId, "warn", "No result", element("p", "muted", chunk.errorText));
  } else if (type === "tool-output-denied") {
    showCall(toolCallId, "bad", "Denied");
  } else if (type === "error") {
    throw new Error(chunk.errorText);
  }
}

/**
 * The server keeps the history, so only the last message is sent.
 * @param {string} role @param {object[]} parts
 */
async function exchange(role, parts) {
  const body = JSON.stringify({ id: chatId, messages: [{ id: crypto.randomUUID(), role, parts }] });
  const response = await fetch("/api/chat", { method: "POST", headers: { "content-type": "application/json" }, body });
  if (!response.ok || !response.body) throw new Error(await response.text());

  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let unread = "";
  for (let piece = await reader.read(); !piece.done; piece = await reader.read()) {
    const events = (unread + piece.value).split("\n\n");
    unread = events.pop() ?? "";
    for (const event of events.filter((event) => event.startsWith("data: {")))
      show(JSON.parse(event.slice("data: ".length)));
    composer.scrollIntoView({ block: "nearest" });
  }
}

/** @param {string} role @param {object[]} parts */
function post(role, parts) {
  const complain = (/** @type {Error} */ error) => log.append(element("p", "notice bad", error.message));
  lastPost = lastPost.then(() => exchange(role, parts)).catch(complain);
}

composer.onsubmit = (event) => {
  event.preventDefault();
  log.append(element("p", "user", words.value));
  post("user", [{ type: "text", text: words.value }]);
  words.value = "";
};

// Someone may have decided in the inbox meanwhile. A post with no answer only looks.
window.onfocus = () => {
  const waiting = [...calls].filter(([, { card }]) => card.querySelector(".pending"));
  if (waiting.length > 0)
    post(
      "assistant",
      waiting.map(([toolCallId]) => ({ type: "dynamic-tool", toolCallId })),
    );
};
