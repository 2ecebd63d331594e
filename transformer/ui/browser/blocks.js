// Draws a list of blocks, and keeps each one's element from screen to screen. See ui/protocol.py for their data.
// @ts-check
/** @import { App, Block, Drawer, Drawn, Group, Popover } from "./types" */
import { CONTROLS } from "./controls.js";
import { html, opensBelow } from "./dom.js";
import { PICTURES } from "./pictures.js";
import { PROSE } from "./prose.js";

/** @param {App} app @returns {Drawn<Group>} */
function group(app) {
  const element = html("div");
  const drawChildren = blockList(element, app);
  return {
    element,
    update({ style, widths, children }) {
      element.className = `group ${style}`;
      if (widths.length > 0) element.style.setProperty("--widths", widths.map((each) => `minmax(0, ${each}fr)`).join(" "));
      return drawChildren(children);
    },
  };
}

/** A button that opens its children over the page. @param {App} app @returns {Drawn<Popover>} */
function popover(app) {
  const [opener, content] = [html("button", { type: "button", class: "opener" }), html("div", { class: "group", popover: "" })];
  const drawChildren = blockList(content, app);
  opensBelow(opener, content);
  content.addEventListener("toggle", () => content.querySelector("input[type=text]")?.focus());
  return {
    element: html("div", {}, opener, content),
    update({ label, menu, marked, children }) {
      opener.textContent = label;
      opener.classList.toggle("marked", marked);
      content.classList.toggle("menu", menu);
      content.onclick = menu ? () => content.hidePopover() : null;
      return drawChildren(children);
    },
  };
}

export const SHARED = { group, popover, ...PROSE, ...CONTROLS, ...PICTURES };

/** @param {HTMLElement} parent @param {App} app */
export function blockList(parent, app) {
  /** @type {Map<string, Drawn>} */
  let known = new Map();

  /** @param {Block[]} blocks */
  return (blocks) => {
    /** @type {typeof known} */
    const next = new Map();
    for (const block of blocks) {
      const key = "key" in block ? block.key : "";
      let id = `${block.kind} ${key}`;
      while (next.has(id)) id += "+";
      const drawn = known.get(id) ?? /** @type {Drawer<Block>} */ (app.kinds[block.kind])(app, block);
      if (key && !known.has(id)) drawn.element.dataset.key = key;
      next.set(id, drawn);
    }
    for (const [id, { element }] of known) if (!next.has(id)) element.remove();
    known = next;
    // All take their places first, since a picture measures the room that it has.
    const all = [...next.values()];
    all.forEach(({ element }, at) => parent.children[at] === element || parent.insertBefore(element, parent.children[at] ?? null));
    return Promise.all(all.map((each, at) => each.update(blocks[at])));
  };
}
