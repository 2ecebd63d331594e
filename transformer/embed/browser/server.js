// Requests through a carrier, with a notice while one is slow or after one is refused.
// @ts-check
/** @import { Ask, Carrier, Received } from "../../ui/browser/types" */
import { html } from "../../ui/browser/dom.js";
import { say } from "../../ui/browser/words.js";

const SLOW = 4000;
const LONGEST_REQUEST = 256_000;

/** @type {Promise<any> | undefined} */
let plotly;

/** @param {Carrier} carrier */
export function server({ ask: carry, slowNotice = "server_slow" }) {
  const status = html("p", { class: "status", role: "status" });

  /** @type {Ask} */
  async function ask(request) {
    const timer = setTimeout(() => (status.textContent = say(slowNotice)), SLOW);
    /** @type {Received} */
    const tooLarge = { response: null, file: new Uint8Array(), error: say("server_too_large") };
    const received = JSON.stringify(request).length > LONGEST_REQUEST ? tooLarge : await carry(request);
    clearTimeout(timer);
    status.textContent = received.error;
    return received;
  }

  async function loadPlotly() {
    const { file } = await ask({ kind: "asset", name: "plotly.js" });
    const script = await new Response(new Blob([file]).stream().pipeThrough(new DecompressionStream("gzip"))).blob();
    const src = URL.createObjectURL(new Blob([script], { type: "text/javascript;charset=utf-8" }));
    const theirs = window.Plotly;
    await new Promise((onload) => document.head.append(html("script", { src, onload })));
    const ours = window.Plotly;
    window.Plotly = theirs;
    return ours;
  }

  return { status, ask, plotly: () => (plotly ??= loadPlotly()) };
}
