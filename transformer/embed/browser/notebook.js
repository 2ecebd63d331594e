// The notebook carrier. It is part of every widget's state, so it is short, and fetches the rest. See notebook.py.
// @ts-check
/** @import { Ask, Received } from "../../ui/browser/types" */

/**
 * @typedef {object} Model What we use of anywidget's.
 * @property {(name: string) => any} get
 * @property {(content: object) => void} send
 * @property {(event: string, listener: (content: any, buffers: DataView<ArrayBuffer>[]) => void) => void} on
 */

/** @type {Map<string, Promise<typeof import("./glass.js")>>} By version. Each widget has its own copy of this module. */
const loaded = (/** @type {any} */ (globalThis).glassTransformerCode ??= new Map());

/** @param {Model} model @returns {Ask} */
function connect(model) {
  /** @type {Map<number, (received: Received) => void>} */
  const waiting = new Map();
  let language = "en";
  model.on("msg:custom", ({ id }, buffers) => {
    if (!waiting.has(id)) return;
    const [reply, file] = buffers.map((each) => new Uint8Array(each.buffer, each.byteOffset, each.byteLength));
    waiting.get(id)?.({ ...JSON.parse(new TextDecoder().decode(reply)), file });
    waiting.delete(id);
  });
  return (request) => new Promise((resolve) => {
    const id = Math.random(); // every open copy of the output hears every reply
    if ("params" in request) language = request.params?.lang === "zh" ? "zh" : "en";
    waiting.set(id, resolve);
    model.send({ id, request: JSON.stringify(request), language });
  });
}

/** A widget from a saved notebook has no kernel and never gets an answer, so only code that has arrived is shared.
 * @param {Ask} ask @param {string} version */
async function code(ask, version) {
  if (!loaded.has(version)) {
    const { file } = await ask({ kind: "asset", name: "glass.js" });
    const text = await new Response(new Blob([file]).stream().pipeThrough(new DecompressionStream("gzip"))).text();
    if (!loaded.has(version)) loaded.set(version, import(URL.createObjectURL(new Blob([text], { type: "text/javascript" }))).then((module) => module.default));
  }
  return loaded.get(version);
}

const GREETING_TIME = 1500;
let wasGreeted = false;

export default {
  /** @param {{ model: Model }} widget */
  initialize({ model }) {
    model.on("msg:custom", () => (wasGreeted = true));
  },

  /** @param {{ model: Model, el: HTMLElement, signal: AbortSignal }} widget */
  render({ model, el, signal }) {
    const ask = connect(model);
    el.classList.add("glass-notebook");
    setTimeout(() => wasGreeted || model.send({ deaf: true }), GREETING_TIME);
    code(ask, model.get("version")).then((glass) => signal.aborted || glass?.showInNotebook(el, ask, model.get("start"), model.get("still"), signal));
  },
};
