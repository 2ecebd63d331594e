// The app: it ties the address, the server and the screen together.
// @ts-check
/** @import { Answer, App, Spot, Values } from "./types" */
/** @import { Refusal } from "./server.js" */
import { addressBar, withStepsOf } from "./address.js";
import { blockList } from "./blocks.js";
import { afterPaint, hideTip, html } from "./dom.js";
import { credit } from "./downloads.js";
import { uncoverPickedCell } from "./matrix.js";
import { askOnce, patiently } from "./server.js";
import { requestFor, session } from "./session.js";
import { leadFromTerms } from "./terms.js";
import { say, speak } from "./words.js";

/**
 * @param {{ pages: string[] }} settings
 * @param {Parameters<typeof addressBar>[1] & { onBack: () => void }} realHistory
 */
export function start({ pages }, realHistory) {
  const address = addressBar(pages, realHistory);
  const [status, stage] = [html("p", { class: "status", role: "status" }), html("div", { class: "group" })];
  const root = html("div", { class: "glass", id: "glass", "aria-busy": "true" }, stage, status);
  /** @type {Answer | undefined} */
  let latest;
  /** @type {(wish: Values) => void} */
  let bring = () => {};
  let [look, lastBrought, drawings] = ["", "", 0];
  /** @type {ReturnType<typeof blockList>} */
  let drawBlocks;

  const markBusy = () => root.setAttribute("aria-busy", String(drawings > 0 || visit.jobs().length > 0));

  /** @param {string} state @param {Refusal} [refusal] */
  function tell(state, refusal) {
    const cause = { 413: "too_large", 422: "declined" }[refusal?.status ?? 0] ?? state;
    status.textContent = cause && say(`server_${cause}`, { status: refusal?.status, reason: refusal?.message.slice(0, 300) });
    if (refusal) setTimeout(markBusy);
  }

  /** @param {Answer} answer */
  async function draw(answer) {
    // Some views hold words and colours from when they were built, so a new language or theme starts them afresh.
    const wanted = `${answer.place.lang} ${getComputedStyle(root).color}`;
    const focused = root.contains(document.activeElement) && document.activeElement?.getAttribute("data-id");
    if (wanted !== look) {
      look = wanted;
      speak((root.lang = answer.place.lang));
      stage.replaceChildren();
      drawBlocks = blockList(stage, app);
    }
    const [top, ...rest] = answer.screen;
    const notes = latest || answer.notes.length === 0 ? [] : [{ kind: "text", style: "notice", text: answer.notes.join(" ") }];
    latest = { ...answer, notes: [], screen: [top, ...notes, ...rest] };
    hideTip();
    credit(answer.credit);
    drawings++;
    const drawn = drawBlocks(latest.screen);
    if (focused && !root.contains(document.activeElement)) {
      root.querySelector(`[data-id="${CSS.escape(focused)}"]`)?.focus({ preventScroll: true });
    }
    try {
      await drawn;
    } finally {
      drawings--;
      markBusy();
    }
  }

  /** @param {Answer} answer */
  async function show(answer) {
    const isNewPage = answer.page !== latest?.page || answer.place.stop !== latest.place.stop;
    const drawn = draw(answer);
    if (isNewPage) {
      for (const each of root.querySelectorAll(":is(.pages, .stops) :is(.here, [aria-current])")) each.scrollIntoView({ inline: "center", block: "nearest" });
      root.scrollIntoView();
    }
    document.title = answer.title;
    const spot = visit.spot();
    await afterPaint();
    if (spot === visit.spot() && !visit.jobs()[0]?.move) address.write(spot);
    if (visit.jobs().length === 0) uncoverPickedCell();
    await drawn;
  }

  const visit = session(address.read(), { show, tell });
  /** @type {typeof visit.add} */
  const add = (job) => {
    visit.add(job);
    markBusy();
  };

  /** Back will return here. @param {Spot} from @param {Spot} to */
  function leave(from, to) {
    address.write(from);
    address.push(to);
    return to;
  }

  /** @type {App} */
  const app = {
    set: (changes) => new Promise((done) => add({ changes, done })),
    act: (action) => add({ action, ...(action.history === true && { move: (from) => leave(from, from) }) }),
    go: (page, changes) => add({ move: (from) => leave(from, address.onPage(from, page, changes)) }),
    href: (page, changes) => address.href(address.onPage(visit.spot(), page, changes)),
    async fetch(file) {
      if (visit.jobs().length > 0) await app.set({}); // the file is made from what was typed last
      const request = requestFor(visit.spot(), []);
      return patiently(() => askOnce(`file/${file}`, request), tell).catch((refusal) => void tell("refused", refusal));
    },
    bring: (wish) => bring({ ...wish, language: root.lang }),
    pending: (key) => visit.jobs().flatMap(({ action }) => (action?.to === key ? [action] : [])),
    changing: (name) => visit.jobs().some(({ changes }) => changes && name in changes),
  };

  leadFromTerms(app);
  speak(visit.spot().place.lang === "zh" ? "zh" : "en");
  realHistory.onBack = () => {
    visit.restartAt(withStepsOf(visit.spot(), address.read()));
    markBusy();
  };
  let width = 0;
  new ResizeObserver(() => {
    if (latest && root.clientWidth && root.clientWidth !== width) draw(latest);
    width = root.clientWidth;
  }).observe(root);
  const refresh = () => visit.jobs().length === 0 && add({ changes: {} });
  add({ move: (spot) => spot });

  return {
    refresh,
    /** @param {HTMLElement} parent @param {any} brought A model that the host has just opened. @param {typeof bring} askToBring */
    attach(parent, brought, askToBring) {
      bring = askToBring;
      if (root.parentElement !== parent) parent.append(root);
      if (latest && !look.endsWith(getComputedStyle(root).color)) draw(latest);
      if (!brought || brought.id === lastBrought) return;
      lastBrought = brought.id;
      app.act({ to: "model", value: brought.model, ...(brought.text && { text: brought.text }) });
    },
  };
}
