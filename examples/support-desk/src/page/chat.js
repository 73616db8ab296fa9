// A small reader of the AI SDK's UI message stream. An application with a bundler would use `useChat` instead.

/**
 * @typedef {{summary: string | null, tool: string, target: string, fields: {name: string, value: string}[]}} Preview
 * @typedef {{proposalId: string, digest: string, preview: Preview, why: string, remark: string | null}} Descriptor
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
let lastPost = Promise.resolve(true);
/**
 * Each no goes with every post until the server has answered it. A post without it could start the write.
 * @type {Map<string, object>}
 */
const refusals = new Map();
/** The message whose post failed. Sent again under the same id, it reaches the model once. */
let unsent = { id: "", text: "" };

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
function askForDecision(chunk) {
  const { toolCallId, approvalId, approvalDescriptor: descriptor } = chunk;
  const { proposalId, digest, preview, why, remark } = descriptor;
  const call = calls.get(toolCallId);
  if (call) call.title = preview.summary ?? preview.tool;

  /** @param {string} label @param {string} className @param {boolean} approved */
  const button = (label, className, approved) => {
    const made = element("button", className, label);
    made.onclick = async () => {
      showCall(toolCallId, "running", "Sending your decision");
      words.focus();
      const approval = { id: approvalId, approved, descriptor: { digest } };
      const part = { type: "dynamic-tool", toolCallId, state: "approval-responded", approval };
      if (approved) refusals.delete(toolCallId);
      else refusals.set(toolCallId, part);
      await post(approved ? [part] : []);
      // Nothing has been said of it, so the post failed.
      if (calls.get(toolCallId)?.card.querySelector(".running")) askForDecision(chunk);
    };
    return made;
  };
  const link = Object.assign(element("a", "button", "Open in the inbox"), {
    href: `/proposals/${proposalId}`,
    target: "_blank",
  });
  const buttons = element("div", "buttons", button("Approve", "primary", true), button("Deny", "danger", false), link);
  const fields = values(preview.fields.map(({ name, value }) => [name, value]));
  showCall(
    toolCallId,
    "pending",
    "Waiting",
    fields,
    element("p", "", element("span", "muted", "Target "), element("bdi", "", preview.target)),
    element("p", remark ? "notice warn" : "muted", remark ?? why),
    element("div", "decision", buttons),
  );
}

/** @param {Chunk} chunk */
function show(chunk) {
  const { type, toolCallId } = chunk;
  if (type.startsWith("tool-output") || type === "tool-approval-request") refusals.delete(toolCallId);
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
 * The server keeps the history, so only the answers and the new message are sent.
 * @param {object[]} answers @param {object[]} said
 */
async function exchange(answers, said) {
  const sent = new Map(refusals);
  const parts = [...sent.values(), ...answers];
  const body = JSON.stringify({ id: chatId, messages: [{ id: "answers", role: "assistant", parts }, ...said] });
  const response = await fetch("/api/chat", { method: "POST", headers: { "content-type": "application/json" }, body });
  if (!response.ok || !response.body) throw new Error(await response.text());

  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let unread = "";
  let isDone = false;
  for (let piece = await reader.read(); !piece.done; piece = await reader.read()) {
    const events = (unread + piece.value).split("\n\n");
    unread = events.pop() ?? "";
    for (const event of events.filter((event) => event.startsWith("data: {")))
      show(JSON.parse(event.slice("data: ".length)));
    isDone ||= events.includes("data: [DONE]");
    composer.scrollIntoView({ block: "nearest" });
  }
  if (!isDone) throw new Error("The answer was cut off.");
  for (const [callId, part] of sent) if (refusals.get(callId) === part) refusals.delete(callId);
}

/**
 * Says whether it worked. Posts go one at a time.
 * @param {object[]} answers @param {object[]} said
 */
function post(answers, ...said) {
  lastPost = lastPost.then(async () => {
    log.querySelector(".failure")?.remove();
    try {
      await exchange(answers, said);
      return true;
    } catch (error) {
      // That is how `fetch` tells of a network that failed.
      const isOffline = error instanceof TypeError;
      const text = isOffline ? "The desk did not answer. Try again." : /** @type {Error} */ (error).message;
      log.append(element("p", "notice bad failure", text));
      return false;
    }
  });
  return lastPost;
}

composer.onsubmit = async (event) => {
  event.preventDefault();
  const text = words.value;
  const id = text === unsent.text ? unsent.id : crypto.randomUUID();
  const bubble = log.appendChild(element("p", "user", text));
  words.value = "";
  unsent = { id: "", text: "" };
  const isSent = await post([], { id, role: "user", parts: [{ type: "text", text }] });
  if (!isSent && words.value === "") {
    bubble.remove();
    words.value = text;
    unsent = { id, text };
  }
};

// Someone may have decided in the inbox meanwhile. A post with no answer goes on from there.
window.onfocus = () => {
  const waiting = [...calls].filter(([, { card }]) => card.querySelector(".pending"));
  if (waiting.length > 0) post(waiting.map(([toolCallId]) => ({ type: "dynamic-tool", toolCallId })));
};
