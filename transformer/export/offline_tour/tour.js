// The tour in a file. It stands in for the server: each action picks a stored screen, and nothing is worked out.
// See document.py and tour.py for its data.
// @ts-check
/** @import { Action, App, DiagramBox, PackedPanel, SavedCell, SavedScreen as Screen, SavedTour as Tour, Scene, Walkthrough } from "../../ui/browser/types" */
import { clamp, hideTip, html } from "../../ui/browser/dom.js";
import { credit } from "../../ui/browser/downloads.js";
import { uncoverPickedCell } from "../../ui/browser/matrix.js";
import { bytesOf, floatsOf } from "../../ui/browser/numbers.js";
import { markTheme } from "../../ui/browser/theme.js";
import { walkthrough } from "../../topics/walkthrough/walkthrough.js";
import { say, speak } from "../../ui/browser/words.js";

const NOTICE_TIME = 6000;

/** @typedef {SavedCell["lines"][number]} PackedLine */
/** @typedef {{ screen: Screen, cell: number[], finding?: number, trail: Place[] }} Place */

const withoutLayer = (/** @type {string} */ step) => step.replace(/\.\d+\./, ".");
const rowOf = (/** @type {Place} */ { cell }) => cell[cell.length - 2];

/** The screen of this step, in any layer, that agrees with `wanted`.
 * @param {Tour} tour @param {string} step @param {Partial<Screen>} wanted */
function find({ screens }, step, wanted = {}) {
  const agrees = (/** @type {any} */ screen) => Object.entries(wanted).every(([field, value]) => screen[field] === value);
  return screens.find((screen) => agrees(screen) && withoutLayer(screen.step) === withoutLayer(step));
}

/** @param {Screen | undefined} screen @param {number[]} [cell] It is kept, if the screen has its arithmetic. @returns {Place | undefined} */
const opened = (screen, cell) => screen && { screen, cell: cell && screen.cells[cell.join()] ? cell : screen.opens_on, trail: [] };

/** Within one attention, the chosen layer and head stay. @param {Tour} tour @param {Screen} from @param {number} position */
function atStop(tour, { attention, layer, head }, position) {
  const stop = tour.screens[tour.stops[clamp(position, 0, tour.stops.length - 1)]];
  return opened((attention && attention === stop.attention && find(tour, stop.step, { layer, head })) || stop);
}

/** At the last stop, it moves through the decoder's tokens first. @param {Tour} tour @param {Place} place @param {number} by */
function moved(tour, place, by) {
  const { step, written, notations: [{ position }] } = place.screen;
  if (written !== null && written + by >= 0) return after(tour, place, { do: "choose_written", position: written + by }) ?? place;
  const isStop = withoutLayer(tour.screens[tour.stops[position]].step) === withoutLayer(step);
  return atStop(tour, place.screen, position + (by < 0 && !isStop ? 0 : by));
}

/** An operand, or a cell of another step, leaves a way back. @param {Tour} tour @param {Place} place @param {string} name @param {number[]} cell */
function followed({ screens }, place, name, cell, isOperand = false) {
  const screen = screens.find((each) => each.step === name && each.cells[cell.join()]);
  return screen && { screen, cell, trail: name === place.screen.step && !isOperand ? place.trail : [...place.trail, place] };
}

/** Where an action leads, if the file has that place. See `Walk.act`.
 * @param {Tour} tour @param {Place} place @param {Action} action @returns {Place | undefined} */
function after(tour, place, action) {
  const { step, layer, head, written, readings } = place.screen;
  if (action.do === "move") return moved(tour, place, action.by);
  if (action.do === "seek") return atStop(tour, place.screen, action.position);
  if (action.do === "pick_cell") return followed(tour, place, action.name, action.index, action.history);
  if (action.do === "go_back") return place.trail.at(-1);
  if (action.do === "pick_finding") return readings[rowOf(place)].findings[action.finding] && { ...place, finding: action.finding };
  if (action.do === "jump") return opened(find(tour, action.step, { step: action.step, head }) ?? find(tour, action.step, { step: action.step }) ?? find(tour, action.step));
  const chosen = action.do === "choose_head" ? { layer: action.layer ?? layer, head: action.head ?? head } : { layer, head };
  const screen = find(tour, step, { ...chosen, written: action.do === "choose_written" ? action.position : written });
  return opened(screen, screen?.head == null || written !== null ? place.cell : place.cell.with(1, screen.head));
}

/** Of a matrix over the vocabulary, only these words. @param {PackedPanel} panel @param {number[]} words @returns {PackedPanel} */
function narrowed(panel, words) {
  const [rows, columns] = [panel.rows, panel.columns].map((axis) => (axis.name === say("vocabulary") ? words : axis.indices).map((entry) => axis.indices.indexOf(entry)));
  /** @param {PackedPanel["rows"]} axis @param {number[]} kept */
  const cut = (axis, kept) => (axis.name !== say("vocabulary") ? axis : { ...axis, indices: words, keys: null, labels: kept.map((at) => String(axis.labels?.[at])) });
  const [values, width] = [floatsOf(panel.values), panel.columns.indices.length];
  const picked = Float32Array.from(rows.flatMap((row) => columns.map((column) => values[row * width + column])));
  return { ...panel, values: btoa(String.fromCharCode(...new Uint8Array(picked.buffer))), rows: cut(panel.rows, rows), columns: cut(panel.columns, columns) };
}

/** The stored scene, with the selected cell, its arithmetic and its token's reading. @param {Tour} tour @param {Place} place @param {number} notation @returns {Scene} */
function sceneAt(tour, place, notation) {
  const { screen, cell, finding } = place;
  const { scene } = screen.notations[notation];
  if (screen.written !== null) return scene;

  /** An operand is a link only if it leads somewhere. @param {PackedLine[2][number]} piece */
  function unpackedPiece(piece) {
    if (typeof piece === "string") return piece;
    const [text, token, name, index] = piece;
    return tour.parameters.includes(name) || followed(tour, place, name, index) ? { text, token, name, index, role: tour.colours[name] ?? "" } : { text, token };
  }
  const unpacked = (/** @type {PackedLine} */ [subject, value, pieces]) => ({ subject, value, long: false, pieces: pieces.map(unpackedPiece) });
  const [{ lines, note = "" }, saved, likeliest] = [screen.cells[cell.join()], screen.readings[rowOf(place)], screen.likeliest[rowOf(place)]];
  const word = cell[cell.length - 1];
  /** @param {PackedPanel} panel */
  function selected(panel) {
    const shown = likeliest ? narrowed(panel, likeliest.includes(word) ? likeliest : likeliest.with(-1, word)) : panel;
    return panel.result ? { ...shown, index: cell } : shown;
  }
  const entries = saved?.reading.entries.map((entry, at) => ({ ...entry, picked: at === finding }));
  return {
    ...scene, note,
    panels: scene.panels.map((each) => (typeof each === "string" ? each : selected(each))),
    arithmetic: (finding === undefined ? [lines[notation]] : saved.findings[finding]).map(unpacked),
    reading: saved ? { ...saved.reading, entries: entries.filter((entry) => entry.value !== null || after(tour, place, entry.action)) } : null,
  };
}

/** What the server would have sent, less the ways to steps that the file lacks. @param {Tour} tour @param {Place} place @param {number} notation @returns {Walkthrough} */
function dataAt(tour, place, notation) {
  const data = place.screen.notations[notation];
  const isHeld = (/** @type {string} */ step) => Boolean(find(tour, step));
  const box = (/** @type {DiagramBox} */ each) => (each.steps.some(isHeld) ? { ...each, steps: each.steps.filter(isHeld) } : each);
  return {
    ...data,
    scene: sceneAt(tour, place, notation),
    diagram: data.diagram.map((column) => ({ ...column, boxes: column.boxes.map(box) })),
    siblings: data.siblings.filter((each) => isHeld(each.step)),
    back: place.trail.at(-1)?.screen.notations[notation].scene.title ?? "",
    pencil: tour.pencil,
  };
}

/** @param {Tour} tour @param {Action} action */
function whyNot({ parameters, words }, action) {
  if (action.do === "pick_cell" && parameters.includes(action.name)) return `${action.name}[${action.index.join(", ")}] ${words.parameter}`;
  return action.do === "jump" ? words.not_in_file : words.no_arithmetic;
}

/** @param {string} packed Gzipped JSON, in base64. @returns {Promise<Tour>} */
const unzipped = (packed) => new Response(new Blob([bytesOf(packed)]).stream().pipeThrough(new DecompressionStream("gzip"))).json();

/** @param {HTMLElement} root @param {string} packed */
export async function mount(root, packed) {
  const tour = await unzipped(packed);
  speak(document.documentElement.lang);
  credit(tour.credit);
  const [view, notice] = [html("div"), html("p", { class: "missing", role: "status" })];
  root.replaceChildren(view, notice);
  const followTheme = () => markTheme(root.closest(".glass") ?? root);
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", followTheme);
  followTheme();

  let place = /** @type {Place} */ (opened(tour.screens[tour.stops[0]]));
  /** @type {Record<string, boolean>} */
  const switches = { columns: false, code: false };
  let [width, fading] = [0, 0];
  const drawWalkthrough = walkthrough(view, send, /** @type {App} */ ({}));

  function draw() {
    const focused = document.activeElement?.getAttribute("data-id");
    hideTip();
    view.style.minHeight = `${view.offsetHeight}px`; // or the page would lose how far it is scrolled
    drawWalkthrough({ ...dataAt(tour, place, Number(switches.columns)), ...switches }, []);
    view.style.minHeight = "";
    for (const choice of ["layer", "head"]) {
      const list = /** @type {HTMLSelectElement} */ (view.querySelector(`select[aria-label="${say(choice)}"]`));
      for (const option of list.options) option.disabled = !option.selected && !after(tour, place, { do: "choose_head", [choice]: option.index });
    }
    if (focused && !view.contains(document.activeElement)) /** @type {HTMLElement | null} */ (view.querySelector(`[data-id="${CSS.escape(focused)}"]`))?.focus({ preventScroll: true });
    uncoverPickedCell();
  }

  /** @param {Action} action */
  function send(action) {
    if (action.do === "toggle") switches[action.setting] = !switches[action.setting];
    const next = action.do === "toggle" ? place : after(tour, place, action);
    place = next ?? place;
    notice.textContent = next ? "" : whyNot(tour, action);
    clearTimeout(fading);
    fading = setTimeout(() => notice.replaceChildren(), NOTICE_TIME);
    draw();
  }

  new ResizeObserver(() => {
    if (root.clientWidth !== width) draw();
    width = root.clientWidth;
  }).observe(root);
}
