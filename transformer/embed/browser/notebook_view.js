// A view among a notebook's cells: it follows the notebook's theme, and shares the keyboard with it.
// @ts-check
/** @import { Ask, Envelope, ViewState } from "../../ui/browser/types" */
import { start } from "./app.js";
import { giveKeysTo, html } from "../../ui/browser/dom.js";

const STYLE = `
.glass-notebook {
  --st-background-color: var(--jp-layout-color0, var(--vscode-editor-background, var(--colab-primary-surface-color, Canvas)));
  --st-secondary-background-color: #8882;
  --st-text-color: var(--jp-content-font-color1, var(--vscode-editor-foreground, var(--colab-primary-text-color, CanvasText)));
  font-family: system-ui, sans-serif; outline: none; padding: 3px; isolation: isolate; contain: inline-size; color-scheme: light;
}
.jp-Cell:not(.jp-mod-outputsScrolled) [class*="jp-OutputArea"]:has(.glass-notebook) { overflow: visible; } /* so the arithmetic can stay in sight */
.glass-notebook * { box-sizing: border-box; }
.glass-notebook :is(.digits, svg:lang(en)) { font-size-adjust: ch-width 0.5; } /* as narrow as in the app's own font */
:is([data-jp-theme-light="false"], .vscode-dark, html[theme="dark"]) .glass-notebook { color-scheme: dark; }`;

/** The notebook still saves, and Shift+Enter still runs the cell. @param {KeyboardEvent} event */
function isForNotebook({ key, ctrlKey, metaKey, shiftKey, target }) {
  return ((ctrlKey || metaKey) && key === "s") || (shiftKey && key === "Enter" && !(/** @type {Element} */ (target).matches("input, textarea")));
}

/** @param {KeyboardEvent} event */
function shareKeys(event) {
  const view = /** @type {Element} */ (event.target).closest(".glass-notebook");
  if (view) view.toggleAttribute("data-lm-suppress-shortcuts", !isForNotebook(event)); // JupyterLab reads it
  else if (event.target !== document.body) giveKeysTo(null); // the body has the focus after a redraw
}

/**
 * @param {HTMLElement} root @param {Ask} carry @param {ViewState} first
 * @param {string} still The class of the static picture, which shows until the kernel has answered.
 * @param {AbortSignal} signal The output is gone.
 */
export function showInNotebook(root, carry, first, still, signal) {
  const style = html("style", {}, STYLE);
  /** @type {Ask} */
  async function ask(request) {
    const received = await carry(request);
    if (style.childNodes.length === 1) style.append(`.${still}, .jp-OutputArea-child:has(.${still}) { display: none !important; }`);
    return received;
  }
  root.append(style);

  const envelope = /** @type {Envelope} */ ({ start: first });
  const view = start({ ask, slowNotice: "kernel_slow" }, envelope);
  const attach = () => view.attach(root, envelope, false); // it draws again if the colours have changed
  const theme = new MutationObserver(attach);
  for (const element of [document.documentElement, document.body]) theme.observe(element, { attributes: true });
  signal.addEventListener("abort", () => theme.disconnect());
  attach();

  root.tabIndex = -1;
  root.addEventListener("click", () => root.contains(document.activeElement) || root.focus({ preventScroll: true }));
  addEventListener("keydown", shareKeys, true);
}
