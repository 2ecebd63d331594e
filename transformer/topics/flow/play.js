// Writes the output token by token. Thanks to the mask, each lane already holds the numbers that it had at the time.
// @ts-check
/** @import { Picture } from "../../ui/browser/types" */
/** @import { Drawing } from "./drawing.js" */
import { svg, textWidth } from "../../ui/browser/dom.js";
import { printed } from "../../ui/browser/numbers.js";
import { say } from "../../ui/browser/words.js";
import { wayBack } from "./guesses.js";
import { PURPLE } from "./lanes.js";
import { light } from "./lighting.js";

const [PAUSE, FLIGHT] = [900, 1000]; // milliseconds

/** The written token, on its way back to the input. @param {Drawing} drawing @param {string} label @param {number} lane */
function fly({ element, pen, layout }, label, lane) {
  const way = wayBack(pen, layout, lane);
  if (!way || matchMedia("(prefers-reduced-motion: reduce)").matches) return null;
  const width = textWidth(label, 13) + 16;
  const token = svg(
    "g", { class: "flying", style: `offset-path: path("${pen.route(way)}"); offset-rotate: 0deg` },
    svg("rect", { x: -width / 2, y: -10, width, height: 20, rx: 6, fill: PURPLE }),
    svg("text", { y: 4.5, "text-anchor": "middle", "font-size": 13, "font-weight": 650, fill: "white" }, label),
  );
  element.append(token);
  token.animate({ offsetDistance: ["0%", "100%"] }, { duration: FLIGHT, easing: "ease-in-out", fill: "both" });
  return token;
}

/** @param {Drawing} drawing @param {Picture} picture @param {(words: string) => void} tell @param {() => void} onEnd @returns {() => void} What stops it. */
export function play(drawing, picture, tell, onEnd) {
  const band = picture.bands.length - 1;
  let timer = 0;
  /** @type {SVGElement | null} */
  let flying = null;

  /** @param {number} lane */
  function write(lane) {
    flying?.remove();
    if (lane === picture.guesses.length || !drawing.element.isConnected) return onEnd();
    const { labels, probabilities, taken, is_given: isGiven } = picture.guesses[lane];
    light(drawing, picture, { band, lane }, { dimmed: 0.55, hidesLater: true });
    tell(say(isGiven ? "flow_given" : "flow_writes", { token: picture.bands[band].tokens[lane], next: labels[taken], probability: printed(probabilities[taken]) }));
    timer = window.setTimeout(() => {
      flying = fly(drawing, labels[taken], lane);
      timer = window.setTimeout(write, FLIGHT, lane + 1);
    }, PAUSE);
  }
  write(Math.max(picture.guesses.findIndex((guess) => !guess.is_given), 0));
  return () => {
    clearTimeout(timer);
    flying?.remove();
  };
}
