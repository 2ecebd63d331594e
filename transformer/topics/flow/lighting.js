// Lights one token's lane, the ribbons that flow into it, and the tokens that they come from.
// @ts-check
/** @import { Picture } from "./types" */
/** @import { Drawing } from "./drawing.js" */
import { printed } from "../../ui/browser/numbers.js";
import { say } from "../../ui/browser/words.js";
import { weightsOf } from "./ribbons.js";

/** @typedef {{ band: number, lane: number }} Lit */

/** The lane of the link's token, if it is in sight. @param {Picture} picture @returns {Lit | null} */
export function pinned({ bands, token }) {
  const band = bands.findIndex(({ stack }) => stack === token?.[0]);
  const lane = token ? token[1] - bands[band].first : -1;
  return bands[band]?.tokens[lane] === undefined ? null : { band, lane };
}

/** What a lane reads in each attention of its layer. @param {Picture} picture @param {Lit} lit */
function reading({ bands }, { band, lane }) {
  return bands[band].boxes.flatMap(({ attention, title }) => {
    const from = attention?.is_cross ? 0 : band;
    return attention ? { title, from, weights: weightsOf(attention, bands[from].tokens.length, lane) } : [];
  });
}

/** @param {Picture} picture @param {Lit} lit */
export function inWords(picture, lit) {
  return reading(picture, lit).map(({ title, from, weights }) => {
    const [{ tokens, total }, most] = [picture.bands[from], Math.max(...weights)];
    const values = { title, query: picture.bands[lit.band].tokens[lit.lane], key: tokens[weights.indexOf(most)], weight: printed(most) };
    return most > 0 ? say(tokens.length < total ? "flow_reads_shown" : "flow_reads", values) : "";
  }).join(" ");
}

/** @param {Drawing} drawing @param {Picture} picture @param {Lit | null} lit
 * @param {{ dimmed?: number, hidesLater?: boolean }} [how] The opacity of lanes that it does not read; and whether the later ones are not written yet. */
export function light({ lanes, showGuesses }, picture, lit, { dimmed = 0.3, hidesLater = false } = {}) {
  const read = lit ? reading(picture, lit) : [];
  lanes.forEach((band, place) => band.forEach(({ glow, body, ribbons, label, tint, word }, at) => {
    const isLit = lit?.band === place && lit.lane === at;
    const weights = read.find(({ from }) => from === place)?.weights;
    const isHidden = hidesLater && lit?.band === place && at > lit.lane;
    const share = !weights || isLit ? 1 : weights[at] / (Math.max(...weights) || 1);
    glow.setAttribute("opacity", String(Number(isLit)));
    tint.setAttribute("fill-opacity", String(0.6 * (weights?.[at] ?? 0)));
    body.setAttribute("opacity", String(isHidden ? 0 : dimmed + (1 - dimmed) * share));
    ribbons.setAttribute("opacity", String(isHidden ? 0 : !weights || isLit ? 1 : dimmed / 2.5));
    for (const each of [label, word]) each?.setAttribute("opacity", String(Number(!isHidden)));
  }));
  showGuesses(lit?.band === lanes.length - 1 && picture.guesses[lit.lane] ? lit.lane : picture.featured);
}
