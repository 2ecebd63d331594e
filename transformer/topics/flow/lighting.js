// Lights one token's lane, the ribbons that flow into it, and the tokens that they come from.
// @ts-check
/** @import { Picture } from "../../ui/browser/types" */
/** @import { Drawing } from "./drawing.js" */
import { printed } from "../../ui/browser/numbers.js";
import { say } from "../../ui/browser/words.js";
import { weightsOf } from "./ribbons.js";

const FADED = 0.24; // the opacity of ribbons that have nothing to do with the lit token
const NOTABLE = 0.1; // a smaller weight is not worth a sentence

/** @typedef {{ band: number, lane: number }} Lit */

/** The lane of the link's token, if it is in sight. @param {Picture} picture @returns {Lit | null} */
export function pinned({ bands, token }) {
  const band = bands.findIndex(({ stack }) => stack === token?.[0]);
  const lane = token ? token[1] - bands[band].first : -1;
  return bands[band]?.tokens[lane] === undefined ? null : { band, lane };
}

/** What a lane reads in each attention of its layer. @param {Picture} picture @param {Lit} lit */
function reading({ bands }, { band, lane }) {
  return bands[band].boxes.flatMap(({ attention, title, name }) => {
    const from = attention?.is_cross ? 0 : band;
    return attention ? { name, title, from, weights: weightsOf(attention, bands[from].tokens.length, lane) } : [];
  });
}

/** The decoder's lane that gives an encoder's token the most weight. @param {Picture} picture @param {Lit} lit */
function reader({ bands: [source, target], guesses }, { band, lane }) {
  const cross = band === 0 && target?.boxes.find(({ attention }) => attention?.is_cross)?.attention;
  const weights = cross ? guesses.map((_, query) => weightsOf(cross, source.tokens.length, query)[lane]) : [];
  const weight = Math.max(...weights);
  return weight >= NOTABLE && target.tokens.length === target.total ? { lane: weights.indexOf(weight), weight } : null;
}

/** @param {Picture} picture @param {Lit} lit */
export function inWords(picture, lit) {
  let isPartial = false;
  const leadsTo = picture.guesses[lit.lane];
  const sentences = reading(picture, lit).map(({ title, from, weights }) => {
    const [{ tokens, total }, most] = [picture.bands[from], Math.max(...weights)];
    const values = { title, query: picture.bands[lit.band].tokens[lit.lane], key: tokens[weights.indexOf(most)], weight: printed(most) };
    const words = from === lit.band || !leadsTo ? say("flow_reads", values) : say("flow_reads_for", { ...values, next: leadsTo.labels[leadsTo.taken] });
    isPartial ||= tokens.length < total;
    return most > 0 ? words : "";
  });
  const found = reader(picture, lit);
  const guess = found && picture.guesses[found.lane];
  if (guess) sentences.push(say("flow_read_by", { next: guess.labels[guess.taken], weight: printed(found.weight) }));
  return [isPartial ? say("flow_of_those_shown") : "", ...sentences].join(" ").trim();
}

/**
 * @typedef {object} Look
 * @property {number} [dimmed] The opacity of the lanes that the lit one does not read.
 * @property {string | null} [only] What it reads is shown in the box of this name alone.
 * @property {boolean} [hidesLater] The later lanes are not written yet.
 */

/** @param {Drawing} drawing @param {Picture} picture @param {Lit | null} lit @param {Look} [look] */
export function light({ element, lanes, showGuesses }, picture, lit, { dimmed = 0.3, only = null, hidesLater = false } = {}) {
  const read = lit ? reading(picture, lit).filter(({ name }) => (only ?? name) === name) : [];
  lanes.forEach((band, place) => band.forEach(({ glow, body, ribbons, cable, label, tint, badge, name, word }, at) => {
    const isLit = lit?.band === place && lit.lane === at;
    const weights = read.find(({ from }) => from === place)?.weights;
    const isHidden = hidesLater && lit?.band === place && at > lit.lane;
    const share = !weights || isLit ? 1 : weights[at] / (Math.max(...weights) || 1);
    for (const each of [glow, badge]) each.setAttribute("opacity", String(Number(isLit)));
    tint.setAttribute("fill-opacity", String(isLit ? 0 : 0.6 * (weights?.[at] ?? 0)));
    body.setAttribute("opacity", String(isHidden ? 0 : dimmed + (1 - dimmed) * share));
    ribbons.setAttribute("opacity", String(isHidden ? 0 : read.length > 0 && lit?.band === place && !isLit ? FADED : 1));
    cable.setAttribute("stroke-opacity", String(0.32 + 0.5 * (isLit ? 1 : lit?.band === place ? 0 : (weights?.[at] ?? 0))));
    for (const each of [label, name, word]) each?.setAttribute("opacity", String(Number(!isHidden)));
  }));
  // An encoder's token goes on through cross-attention, to the lanes that read it.
  const source = only === null && lit?.band === 0 ? String(lit.lane) : null;
  for (const ribbon of element.querySelectorAll("[data-source]")) ribbon.setAttribute("opacity", String(source === null || source === ribbon.getAttribute("data-source") ? 1 : FADED));
  const last = lit && (lit.band === lanes.length - 1 ? lit : reader(picture, lit));
  showGuesses(last && picture.guesses[last.lane] ? last.lane : picture.featured);
}
