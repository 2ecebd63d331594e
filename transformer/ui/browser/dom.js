// Builds elements. Strings always become text nodes, so a token can never turn into markup.

function filled(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node[name] = value;
    else if (value !== false && value != null) node.setAttribute(name, value);
  }
  for (const child of children.flat(Infinity)) if (child || child === 0) node.append(child);
  return node;
}

export function html(tag, attributes = {}, ...children) {
  return filled(document.createElement(tag), attributes, children);
}

export function svg(tag, attributes = {}, ...children) {
  return filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

export function drawing(width, height, label, ...children) {
  const style = { "font-size": 12, "font-family": '"Source Sans", system-ui, sans-serif', fill: "currentColor" };
  const size = { width: Math.ceil(width), height: Math.ceil(height) };
  return svg("svg", { ...size, ...style, role: "group", "aria-label": label }, children);
}

// Attributes that make a shape work like a button, from the keyboard too.
export function pressable(id, label, onclick) {
  const onkeydown = (event) => {
    if (event.key !== "Enter" && event.key !== " ") return;
    event.preventDefault();
    onclick();
  };
  return { role: "button", tabindex: 0, "aria-label": label, "data-id": id, onclick, onkeydown };
}

export function button(id, label, onclick, attributes = {}) {
  return html("button", { type: "button", "data-id": id, onclick, ...attributes }, label);
}

// Makes a button open a popover just below itself.
export function opensBelow(opener, content) {
  opener.popoverTargetElement = content;
  content.addEventListener("beforetoggle", () => {
    const { left, bottom } = opener.getBoundingClientRect();
    content.style.cssText = `--left: ${left}px; --top: ${bottom + 4}px`;
  });
}

export const afterPaint = () => new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve, 10)));
export const range = (count) => Array.from({ length: count }, (_, index) => index);
export const clamp = (value, low, high) => Math.max(low, Math.min(high, value));

// Roughly, in pixels: a Chinese character or an emoji is a full square.
export function textWidth(text, size = 12) {
  return [...text].reduce((sum, character) => sum + (character.codePointAt(0) > 0x2e7f ? 1 : 0.53), 0) * size;
}

// "W_Q" and "10000^(2i/d)", with real subscripts and superscripts. Only for our own formulas.
export function typeset(text, inDrawing = false) {
  return text.split(/(_[A-Za-z0-9]+|\^\([^)]*\))/).map((part, place) => {
    if (place % 2 === 0) return part;
    if (inDrawing) return svg("tspan", { "baseline-shift": part[0] === "_" ? "-18%" : "35%", "font-size": "72%" }, part[0] === "_" ? part.slice(1) : part.slice(2, -1));
    return part[0] === "_" ? html("sub", {}, part.slice(1)) : html("sup", {}, part.slice(2, -1));
  });
}

export function showTip(event, text) {
  const tip = document.querySelector(".glass-tip") ?? document.body.appendChild(html("div", { class: "glass-tip" }));
  tip.textContent = text;
  tip.hidden = false;
  tip.style.left = `${Math.min(event.clientX + 14, innerWidth - tip.offsetWidth - 8)}px`;
  tip.style.top = `${event.clientY + 16}px`;
}

export function hideTip() {
  document.querySelector(".glass-tip")?.setAttribute("hidden", "");
}

// Of the views on a page, the one that was used last has the arrow keys. A saved file has only one.
let withKeys = null;
export const giveKeysTo = (view) => void (withKeys = view);
const hasKeys = (element) => (withKeys?.isConnected ? withKeys.contains(element) : !element.closest(".embedded"));

// −1 or 1, unless the key is not an arrow or is meant for something else.
export function arrowMove(event, element) {
  const isCovered = [...document.querySelectorAll(":popover-open, [role=dialog], [role=menu]")].some((each) => each.offsetHeight > 0);
  const inUse = isCovered || event.target.closest?.("input:not([type=checkbox]), textarea");
  return inUse || !hasKeys(element) || event.isComposing || event.defaultPrevented || event.altKey || event.metaKey ? 0 : { ArrowLeft: -1, ArrowRight: 1 }[event.key];
}
