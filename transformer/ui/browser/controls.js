// Controls. Each sets the value of the link that its key names. See ui/controls.py for their data.
// @ts-check
/** @import { App, Button, Checkbox, Checklist, Drawer, Drawn, NumberBox, Select, Slider, Tabs, Textbox } from "./types" */
import { button, html } from "./dom.js";
import { save } from "./downloads.js";

const COMPOSING = 229; // how Safari marks the Enter that ends a composition

/** @template B @typedef {{ input: HTMLElement, show(block: B): void, reading?: HTMLElement }} Field */

/**
 * While the server has yet to answer a change, the control keeps what the visitor put into it.
 * @template {Checkbox | Checklist | NumberBox | Select | Slider | Tabs | Textbox} B
 * @param {(set: (value: string) => Promise<boolean>, first: B) => Field<B>} build
 * @returns {Drawer<B>}
 */
const control = (build, tag = "label") => (app, first) => {
  const name = first.key;
  const cleared = Object.fromEntries(first.clears.map((each) => [each, null]));
  const set = async (/** @type {string} */ value) => (first.acts ? (app.act({ do: "enter", value, to: name }), true) : app.set({ ...cleared, [name]: value }));
  const { input, show, reading } = build(set, first);
  const label = html("span", { class: "label" });
  if (first.label) input.setAttribute("aria-label", first.label);
  input.dataset.id = name;
  return {
    element: html(tag, { class: `control ${first.kind}` }, tag === "label" && !first.bare && html("span", {}, label, reading), input),
    update(block) {
      label.textContent = block.label;
      input.toggleAttribute("disabled", block.disabled);
      if (!app.changing(name) && app.pending(name).length === 0) show(block);
    },
  };
};

/** @param {HTMLElement} parent @param {unknown} source @param {() => Node[]} build */
function refill(parent, source, build) {
  const wanted = JSON.stringify(source);
  if (parent.dataset.of !== wanted) parent.replaceChildren(...build());
  parent.dataset.of = wanted;
}

/** What is typed stays until the server has taken it.
 * @param {HTMLInputElement} input @param {(value: string) => Promise<boolean>} set @returns {Field<{ value: string }>} */
function typed(input, set) {
  const markEdited = (/** @type {boolean} */ isEdited) => input.toggleAttribute("data-edited", isEdited);
  input.onkeydown = (event) => {
    const isDone = event.key === "Enter" && !event.isComposing && event.keyCode !== COMPOSING && input.type === "text";
    if (isDone) input.blur(); // so that the arrow keys go to the walkthrough
  };
  input.oninput = () => markEdited(true);
  input.onchange = async () => {
    const { value } = input;
    markEdited(false);
    if (!(await set(value)) && input.value === value) markEdited(true);
  };
  return { input, show: ({ value }) => input.hasAttribute("data-edited") || input.value === value || (input.value = value) };
}

/** @type {Drawer<Textbox>} */
const textbox = control((set, { lines, placeholder }) => typed(html(lines ? "textarea" : "input", { type: !lines && "text", rows: lines || null, placeholder: placeholder || null }), set));

/** @type {Drawer<NumberBox>} */
const number = control((set) => {
  const input = html("input", { type: "number" });
  const { show } = typed(input, set);
  return { input, show: (block) => show(Object.assign(input, { min: block.low, max: block.high }) && block) };
});

/** @type {Drawer<Slider>} */
const slider = control((set) => {
  /** @type {string[]} */
  let stops = [];
  const reading = html("b");
  const input = html("input", { type: "range", min: 0, oninput: () => set(read()) });
  const read = () => (reading.textContent = input.ariaValueText = stops[input.valueAsNumber]);
  return {
    input, reading,
    show(block) {
      stops = block.stops;
      Object.assign(input, { max: stops.length - 1, value: stops.indexOf(block.value) });
      read();
    },
  };
});

/** @type {Drawer<Select>} */
const select = control((set) => {
  const input = html("select", { onchange: () => set(input.value) });
  return {
    input,
    show({ options, value }) {
      refill(input, options, () => options.map(([id, label]) => html("option", { value: id }, label)));
      input.value = value;
    },
  };
});

/** @type {Drawer<Checkbox>} */
const checkbox = control((set) => {
  const input = html("input", { type: "checkbox", onchange: () => set(input.checked ? "on" : "off") });
  return { input, show: ({ value }) => (input.checked = value === "on") };
});

/** @type {Drawer<Tabs>} */
const tabs = control((set, { key }) => {
  const input = html("div", { role: "group" });
  return {
    input,
    show({ options, value }) {
      refill(input, options, () => options.map(([id, label]) => button(`${key}-${id}`, label, () => set(id), { value: id })));
      for (const each of input.children) each.ariaPressed = String(each.value === value);
    },
  };
}, "div");

/** @type {Map<string, Set<string>>} What is ticked under each name, shared by all the lists that show a part of it. */
const TICKED = new Map();

/** @type {Drawer<Checklist>} */
const checklist = control((set, { key }) => {
  const input = html("div", { role: "group" });
  input.onchange = (/** @type {{ target: HTMLInputElement }} */ { target }) => {
    const ticked = TICKED.get(key) ?? new Set();
    ticked[target.checked ? "add" : "delete"](target.value);
    set([...ticked].join(","));
  };
  return {
    input,
    show({ options, value, locked }) {
      const ticked = new Set(value.split(",").filter(Boolean));
      const box = (/** @type {string} */ id) => html("input", { type: "checkbox", value: id, disabled: locked.includes(id) });
      TICKED.set(key, ticked);
      refill(input, options, () => options.map(([id, label]) => html("label", {}, box(id), label)));
      for (const each of input.querySelectorAll("input")) each.checked = ticked.has(each.value);
    },
  };
}, "div");

/** @param {App} app @returns {Drawn<Button>} */
function pushButton(app) {
  const element = html("button", { type: "button" });
  return {
    element,
    update({ label, sets, action, file, load_model: model, primary, disabled, hint }) {
      if (element.textContent !== label) element.textContent = label;
      Object.assign(element, { className: primary ? "primary" : "", disabled, title: hint });
      element.onclick = () => {
        if (sets) app.set(sets);
        if (action) app.act(action);
        if (file) save(file, app.fetch(file));
        if (model) app.loadModel(model);
      };
    },
  };
}

export const CONTROLS = { textbox, number, slider, select, checkbox, tabs, checklist, button: pushButton };
