// One view: it ties a carrier, a history and the screen together.
// @ts-check
/** @import { App, Block, Carrier, Envelope, FileRequest, Response, View, ViewState } from "../../ui/browser/types" */
import { addressBar } from "./address.js";
import { afterPaint, giveKeysTo, html } from "../../ui/browser/dom.js";
import { credit } from "../../ui/browser/downloads.js";
import { uncoverPickedCell } from "../../ui/browser/matrix.js";
import { learnersWork } from "../../course/progress.js";
import { KINDS } from "./kinds.js";
import { server } from "./server.js";
import { session } from "./session.js";
import { stage } from "./stage.js";
import { changed, differences, onPage, withStepsOf } from "./state.js";
import { leadFromTerms } from "../../ui/browser/terms.js";
import { ownHistory } from "./trail.js";
import { say, speak } from "../../ui/browser/words.js";

document.head.append(html("style", {}, FROM_PYTHON.style));

/** @param {Carrier} carrier @param {Envelope} settings @returns {View} */
export function start(carrier, settings) {
  /** @type {Response | undefined} */
  let latest;
  /** @type {Block[]} About the link that was opened. They stay until the visitor does something. */
  let notes = [];
  let unfinished = 0;

  /** @param {ViewState} earlier */
  function onBack(earlier) {
    visit.restartAt(withStepsOf(visit.state(), earlier));
    markBusy();
  }
  const navigator = settings.start ? ownHistory(settings.start, onBack) : addressBar(settings.app?.pages ?? [], onBack);
  const { status, ask, plotly } = server(carrier);
  const visit = session(navigator.first, ask, learnersWork(!settings.start), show);

  /** @type {typeof visit.add} */
  function add(job) {
    if (job.move || job.action || Object.keys(job.changes ?? {}).length > 0) notes = [];
    visit.add(job);
    markBusy();
  }

  /** Back will return to `from`. @param {ViewState} from @param {ViewState} to */
  function leave(from, to) {
    navigator.write(from);
    navigator.push(to);
    return to;
  }

  /** @type {App} */
  const app = {
    isWholePage: !settings.start,
    kinds: KINDS,
    plotly,
    set: (changes) => new Promise((done) => add({ changes, done })),
    act: (action) => add({ action, ...(action.do === "pick_cell" && action.history && { move: (from) => leave(from, from) }) }),
    go: (page, changes) => add({ move: (from) => leave(from, onPage(from, page, changes ?? navigator.leftAt(page))) }),
    href: (page, changes) => navigator.href(onPage(visit.state(), page, changes ?? navigator.leftAt(page))),
    async fetch(name) {
      if (visit.jobs().length > 0) await app.set({}); // the file is made from what was typed last
      const { file, error } = await ask({ kind: "file", ...visit.state(), name: /** @type {FileRequest["name"]} */ (name) });
      return error ? undefined : new Blob([file]);
    },
    link: () => navigator.href(visit.state()),
    async qrCode(link) {
      const { file, error } = await whileBusy(ask({ kind: "qr_code", link }));
      return error ? undefined : new Blob([file], { type: "image/png" });
    },
    loadModel: (wanted) => (carrier.openDialog ? carrier.openDialog(wanted) : (status.textContent = say("needs_model", wanted))),
    pending: (key) => visit.jobs().flatMap(({ action }) => (action?.to === key ? [action] : [])),
    changing: (name) => visit.jobs().some(({ changes }) => changes && name in changes),
  };
  const screen = stage(app, draw);
  screen.top.prepend(...(navigator.element ? [navigator.element] : []), status);
  if (app.isWholePage) screen.top.id = "glass";

  function markBusy() {
    const lacksBody = Boolean(latest?.body && !screen.isBodyPlaced(latest));
    screen.top.ariaBusy = String(unfinished > 0 || visit.jobs().length > 0 || lacksBody);
  }

  /** The words, the credit line and the glossary's links are shared by all views, and follow the one in use. */
  function activate() {
    speak((latest ?? visit.state()).params.lang === "zh" ? "zh" : "en");
    leadFromTerms(app);
    if (latest) credit(latest.credit);
  }

  for (const element of [screen.top, screen.body]) {
    element.addEventListener("pointerenter", activate);
    for (const use of ["pointerdown", "focusin"]) element.addEventListener(use, () => (activate(), giveKeysTo(screen.body)), { capture: true });
  }

  /** @template T @param {Promise<T>} work */
  function whileBusy(work) {
    unfinished++;
    markBusy();
    return work.finally(() => (unfinished--, markBusy()));
  }

  async function draw() {
    activate();
    if (latest) await whileBusy(screen.draw(latest, notes));
  }

  /** @param {Response | null} response */
  async function show(response) {
    if (!response) return markBusy();
    if (!latest && response.notes.length > 0) notes = [{ kind: "text", style: "notice", text: response.notes.join(" ") }];
    const isNewScreen = latest && (response.page !== latest.page || response.params.stop !== latest.params.stop);
    const isNewPage = latest && response.page !== latest.page;
    latest = response;
    const drawn = draw();
    if (isNewPage && !app.isWholePage) screen.body.scrollIntoView({ block: "nearest" }); // it may have been a single line
    if (isNewScreen) screen.top.scrollIntoView({ block: "nearest" });
    const state = visit.state();
    await whileBusy(afterPaint().then(() => state === visit.state() && !visit.jobs()[0]?.move && navigator.write(state)));
    if (visit.jobs().length === 0) uncoverPickedCell();
    await drawn;
    if (response.body) await screen.untilBodyPlaced(response); // a prefetch would overtake the new page's run
  }

  /** Follows what a new run of the script has changed: the page, a loaded model, or the view's arguments. @param {Envelope} next */
  function follow(next) {
    const [move, loaded] = [navigator.arrival(), next.app?.loaded];
    if (move) add({ move });
    if (loaded && loaded.id !== settings.app?.loaded?.id) app.act({ do: "choose_model", model: loaded.model, text: loaded.text || null });
    if (next.start && settings.start && next.start.page !== settings.start.page) visit.restartAt(next.start);
    else if (next.start && settings.start) add({ changes: differences(settings.start, next.start) });
    // After a restart, Streamlit runs an open page again only if its last run was a fragment's.
    if (visit.jobs().length === 0) add({ changes: {} });
    settings = next;
  }

  activate();
  if (app.isWholePage) giveKeysTo(screen.body);
  add({ move: (state) => state });

  return {
    attach(parent, envelope, isNewRun) {
      if (screen.top.parentElement !== parent) parent.append(screen.top, ...(app.isWholePage ? [] : [screen.body]));
      if (isNewRun) follow(envelope);
      if (screen.isStale()) draw();
    },
    attachBody(parent, { page, params }) {
      screen.placeBody(parent, page);
      if (Object.keys(params).length > 0) add({ move: (state) => (state.page === page ? changed(state, params) : state) });
    },
  };
}
