// The picture as a file, and as a slide. Both are laid out sideways, whatever the screen.
// @ts-check
/** @import { Picture } from "../../ui/browser/types" */
import { svg } from "../../ui/browser/dom.js";
import { creditLine, downloadMenu } from "../../ui/browser/downloads.js";
import { asGroup, onPaper, wrapped } from "../../ui/browser/paper.js";
import { say } from "../../ui/browser/words.js";
import { draw } from "./drawing.js";
import { sideways } from "./layout.js";
import { light, pinned } from "./lighting.js";
import { pen } from "./pen.js";

const [WIDTH, HEIGHT] = [1320, 600];
const SLIDE = { width: 1280, height: 720, margin: 30 };

/** Without what is only there to be clicked. @param {Picture} picture */
function still(picture) {
  const drawing = draw(pen(false), sideways(picture, WIDTH, HEIGHT), picture, { open() {}, set() {}, pick() {} });
  light(drawing, picture, pinned(picture), { dimmed: 1, only: picture.spotlight || null });
  for (const each of drawing.element.querySelectorAll('.handle, .surface, .on-screen, [opacity="0"]')) each.remove();
  return drawing;
}

/** @param {Picture} picture */
function slide(picture) {
  const [{ element, layout, clear }, { width, height, margin }] = [still(picture), SLIDE];
  const caption = picture.caption ? wrapped(picture.caption, 17, width - 2 * margin, 2) : [];
  const top = 76 + 23 * caption.length;
  const room = height - top - 40;
  const scale = Math.min((width - 2 * margin) / layout.width, room / layout.height);
  const content = svg(
    "svg", {},
    svg("text", { x: margin, y: 52, "font-size": 30, "font-weight": 700 }, clear ? clear.box.title : say("flow_slide_title")),
    caption.map((line, at) => svg("text", { x: margin, y: 82 + 23 * at, "font-size": 17 }, line)),
    asGroup(element, { transform: `translate(${(width - scale * layout.width) / 2} ${top + (room - scale * layout.height) / 2}) scale(${scale})` }),
    svg("text", { x: margin, y: height - 18, fill: "#555b68" }, wrapped(creditLine(), 12, width - 2 * margin, 1)),
  );
  return onPaper(content, [], [width, height]);
}

/** @param {Picture} picture */
export function savers(picture) {
  return [
    downloadMenu(say("flow_save"), () => `flow ${picture.opened}`, () => onPaper(still(picture).element, [creditLine()])),
    downloadMenu(say("slide"), () => `flow slide ${picture.opened}`, () => slide(picture)),
  ];
}
