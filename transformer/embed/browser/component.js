// The Streamlit carrier. It is sent as text with every reply, so it is short, and fetches the rest. See component.py.
// @ts-check
/** @import { Ask, Envelope, Received, View } from "../../ui/browser/types" */

const FIRST_REPEAT = 3000;
const LONGEST_REPEAT = 20_000;
const MOST_VIEWS = 64;
const TOKEN = "glass.host";

/** @typedef {(name: string, value: unknown) => void} Trigger */

/** @type {Map<string, ReturnType<typeof connect>>} By key. A view outlives its element, which Streamlit may replace. */
const connections = new Map();
/** @type {Promise<typeof import("./glass.js")> | undefined} */
let code;
/** @type {(view: Promise<View>) => void} */
let foundBar;
/** @type {Promise<View>} */
const bar = new Promise((resolve) => (foundBar = resolve));
let turn = Promise.resolve();

// The host's link. Its secret leaves the address at once.
const linkedToken = location.hash.match(/^#token=([\w-]+)$/)?.[1];
if (linkedToken) history.replaceState(history.state, "", location.pathname + location.search);

/** @param {string} [secret] One to keep. */
function hostToken(secret) {
  try {
    if (secret) localStorage.setItem(TOKEN, secret);
    return linkedToken ?? localStorage.getItem(TOKEN) ?? "";
  } catch {
    return linkedToken ?? ""; // the browser allows no storage
  }
}

/** @param {Ask} ask */
async function loadCode(ask) {
  const { file } = await ask({ kind: "asset", name: "glass.js" });
  const text = await new Response(new Blob([file]).stream().pipeThrough(new DecompressionStream("gzip"))).text();
  return (await import(URL.createObjectURL(new Blob([text], { type: "text/javascript" })))).default;
}

/** @param {Envelope} first */
function connect(first) {
  /** @type {Trigger | null} */
  let trigger = null;
  /** @type {{ id: number, request: string, resolve: (received: Received) => void } | null} */
  let waiting = null;
  /** @type {Promise<unknown>} One request is out at a time, because a second would replace it. */
  let queue = Promise.resolve();
  let [count, timer, scriptRun, language] = [0, 0, first.script_run, "en"];

  /** Streamlit reruns one fragment for all the triggers of one task, so the views take turns. @type {Trigger} */
  const send = (name, value) => {
    turn = turn.then(() => new Promise((resolve) => (trigger?.(name, value), setTimeout(resolve))));
  };

  /** A request changes nothing on the server, so it is safe to repeat. */
  function transmit(wait = FIRST_REPEAT) {
    clearTimeout(timer);
    if (!waiting || !trigger) return;
    send("message", { id: waiting.id, request: waiting.request, language, token: first.app ? hostToken() : "" });
    timer = window.setTimeout(() => transmit(Math.min(2 * wait, LONGEST_REPEAT)), wait);
  }

  /** @type {Ask} */
  const ask = (request) => (queue = queue.then(() => new Promise((resolve) => {
    waiting = { id: ++count, request: JSON.stringify(request), resolve };
    if ("params" in request) language = request.params.lang === "zh" ? "zh" : "en";
    transmit();
  })));

  const openDialog = first.app && ((/** @type {object} */ wanted) => send("dialog", wanted));
  /** @type {Promise<View>} */
  const view = (code ??= loadCode(ask)).then(({ start }) => start({ ask, openDialog }, first));

  return {
    view,
    detach: (/** @type {Trigger} */ old) => void (trigger === old && (trigger = null)),
    /** @param {Envelope} envelope @param {Received["file"]} file @param {Trigger} newTrigger @param {HTMLElement} parent */
    receive(envelope, file, newTrigger, parent) {
      const [isNewRun, wasDetached] = [envelope.script_run !== scriptRun, !trigger];
      [trigger, scriptRun] = [newTrigger, envelope.script_run];
      hostToken(envelope.app?.secret);
      if (envelope.reply && waiting?.id === envelope.answers) {
        waiting.resolve({ ...envelope.reply, file });
        waiting = null;
      } else if (isNewRun || wasDetached) transmit(); // it may have been dropped
      view.then((each) => each.attach(parent, envelope, isNewRun));
    },
  };
}

/** Streamlit calls this for new data, and when the theme changes.
 * @param {{ data: Uint8Array<ArrayBuffer>, parentElement: HTMLElement, setTriggerValue: Trigger }} component */
export default function ({ data, parentElement, setTriggerValue }) {
  const end = data.indexOf(10);
  /** @type {Envelope} */
  const envelope = JSON.parse(new TextDecoder().decode(data.subarray(0, end)));
  if (!envelope.app && !envelope.start) return void bar.then((view) => view.attachBody(parentElement, envelope));

  const { key } = envelope; // Streamlit's own key changes whenever it replaces the element
  const connection = connections.get(key) ?? connect(envelope);
  connections.delete(key);
  connections.set(key, connection);
  if (connections.size > MOST_VIEWS) connections.delete([...connections.keys()][0]);
  if (envelope.app) foundBar(connection.view);
  connection.receive(envelope, data.subarray(end + 1), setTriggerValue, parentElement);
  return () => connection.detach(setTriggerValue);
}
