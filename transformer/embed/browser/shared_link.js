// In the Share menu: the link to the current view, and its QR code, which can fill the screen.
// @ts-check
/** @import { App, Drawn, SharedLink } from "../../ui/browser/types" */
import { button, html } from "../../ui/browser/dom.js";
import { save } from "../../ui/browser/downloads.js";
import { say } from "../../ui/browser/words.js";

const DENSE = 600; // characters; a longer link makes squares too small for the back of a room
const LONGEST = 2953; // that a QR code can hold
const THIS_COMPUTER = /^(127(\.\d+){3}|0\.0\.0\.0|\[::1?\]|(.+\.)?localhost\.?)$/;

const notice = (/** @type {string} */ text) => html("p", { class: "text notice" }, text);

/** @param {string} link @param {Blob} code */
function picture(link, code) {
  const image = html("img", { src: URL.createObjectURL(code), alt: say("qr_code"), onload: () => URL.revokeObjectURL(image.src) });
  const { host } = new URL(link);
  const captions = [html("span", { class: "when-small" }, say("qr_enlarge")), html("span", { class: "when-large" }, `${host} · ${say("qr_shrink")}`)];
  const element = button("qr-code", [image, captions], () => element.classList.toggle("large"), { class: "qr-code" });
  return element;
}

/** @param {string} link @param {Blob | undefined} code */
function linkRow(link, code) {
  const box = html("input", { type: "url", readonly: "", value: link, "aria-label": say("link"), onfocus: () => box.select() });
  const copy = button("copy-link", say("copy_link"), () => {
    box.select();
    // navigator.clipboard is missing on a classroom's plain http, and refused in a frame.
    if (document.execCommand("copy")) copy.textContent = say("link_copied");
  });
  return html("div", { class: "row" }, box, copy, code && button("save-qr-code", say("qr_save"), () => save("qr-code.png", code)));
}

/** @param {App} app @returns {Drawn<SharedLink>} */
export function sharedLink(app) {
  const element = html("div", { class: "shared-link", hidden: !app.isWholePage && "" }); // an embedded view has no address
  let shown = "";

  async function draw() {
    const link = element.closest(":popover-open") ? app.link() : "";
    if (shown === (shown = link)) return;
    if (!link) return element.replaceChildren();
    const [fits, isLocal] = [link.length <= LONGEST, THIS_COMPUTER.test(location.hostname)];
    const code = fits ? await app.qrCode(link) : undefined;
    if (shown !== link) return;
    const notes = [isLocal && say("only_this_computer"), link.length > DENSE && (fits ? say("qr_dense") : say("qr_too_long"))];
    element.replaceChildren(...(code ? [picture(link, code)] : []), linkRow(link, code), ...notes.flatMap((note) => (note ? [notice(note)] : [])));
  }

  return {
    element,
    update() {
      if (!app.isWholePage) return;
      element.closest("[popover]").ontoggle = draw;
      draw();
    },
  };
}
