// The picture as a file, and as a slide. Both are laid out sideways, whatever the screen.
// @ts-check
/** @import { Picture } from "./types" */
import { creditLine, downloadMenu } from "../../ui/browser/downloads.js";
import { onPaper } from "../../ui/browser/paper.js";
import { say } from "../../ui/browser/words.js";
import { draw } from "./drawing.js";
import { sideways } from "./layout.js";
import { light, pinned } from "./lighting.js";
import { pen } from "./pen.js";

const [WIDTH, HEIGHT] = [1320, 600];

/** @param {Picture} picture */
function still(picture) {
  const drawing = draw(pen(false), sideways(picture, WIDTH, HEIGHT), picture, { open() {}, set() {}, pick() {} });
  light(drawing, picture, pinned(picture), { dimmed: 0.75 });
  for (const each of drawing.element.querySelectorAll(".handle, .surface, .on-screen")) each.remove();
  return drawing.element;
}

/** @param {Picture} picture */
export function savers(picture) {
  return [downloadMenu(say("flow_save"), () => `flow ${picture.opened}`, () => onPaper(still(picture), [creditLine()]))];
}
