// The student's side: a name, and then the text to copy or to save. None of it goes to the server.
// @ts-check
/** @import { App, Drawn } from "../../ui/browser/types" */
import { button, html } from "../../ui/browser/dom.js";
import { save } from "../../ui/browser/downloads.js";
import { messages } from "./message.js";
import { givenAnswers, keepStudent, progress } from "../progress.js";
import { say } from "../../ui/browser/words.js";

const LONGEST_NAME = 60;

/** @param {string} text @param {string} label */
function copyable(text, label) {
  const box = html("textarea", { readonly: "", rows: 3, "aria-label": say("hand_in_text") }, text);
  const outcome = html("span", { role: "status" });
  function copy() {
    box.focus();
    box.setSelectionRange(0, text.length);
    const isCopied = document.execCommand("copy"); // navigator.clipboard is missing on plain http
    outcome.textContent = say(isCopied ? "hand_in_copied" : "hand_in_selected");
  }
  return [html("div", { class: "control" }, box), html("div", { class: "group controls" }, button("hand-in-copy", label, copy, { class: "primary" }), outcome)];
}

/** @param {string} name @param {string[]} texts */
function waysToSend(name, texts) {
  const file = new Blob([texts.join("\n\n"), "\n"], { type: "text/plain;charset=utf-8" });
  const isWhole = texts.length === 1;
  return [
    html("p", { class: "text" }, say("hand_in_send"), !isWhole && ` ${say("hand_in_parts", { count: texts.length })}`),
    ...texts.flatMap((text, at) => copyable(text, isWhole ? say("hand_in_copy") : say("hand_in_copy_part", { part: at + 1 }))),
    button("hand-in-save", say("hand_in_save"), () => save(`answers-${name.replace(/[^\p{L}\p{N}]+/gu, "-")}.txt`, file)),
  ];
}

/** @param {App} app @returns {Drawn} */
export function handIn(app) {
  const opener = button("hand-in", "", toggle, { "aria-expanded": "false" });
  const [about, label, ways] = [html("p", { class: "text" }), html("span"), html("div", { class: "group" })];
  const input = html("input", { type: "text", autocomplete: "name", maxlength: LONGEST_NAME, "data-id": "hand-in-name", oninput: write });
  const naming = html("label", { class: "control" }, label, input);
  const form = html("div", { class: "group card", hidden: "" }, about, naming, ways);
  let [newest, shown] = [0, ""];

  async function write() {
    const [turn, answers, name] = [++newest, givenAnswers(app.isWholePage), input.value.trim().replace(/\s+/g, " ")];
    const count = Object.keys(answers).length;
    about.textContent = count ? say("hand_in_about", { count }) : say("hand_in_none");
    label.textContent = say("hand_in_name");
    naming.hidden = count === 0;
    const texts = count && name ? await messages(keepStudent(name), answers) : null;
    if (turn === newest && shown !== (shown = `${about.textContent} ${texts}`)) ways.replaceChildren(...(texts ? waysToSend(name, texts) : []));
  }

  async function toggle() {
    form.hidden = !form.hidden;
    opener.setAttribute("aria-expanded", String(!form.hidden));
    if (form.hidden) return;
    input.value = progress().student.name;
    await write();
    if (!input.value) input.focus();
    form.scrollIntoView({ block: "nearest" });
  }

  return {
    element: html("div", { class: "group hand-in" }, opener, form),
    update() {
      opener.textContent = say("hand_in");
      return form.hidden || write();
    },
  };
}
