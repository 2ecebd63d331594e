// All the browser code that leans on Streamlit's internals, and the component that starts the app.
// Streamlit loads this file as text, so it can import only by full address. See ui/shell.py for its data.
// @ts-check

const RETRY_AFTER = [300, 1000, 3000];

/** Streamlit keeps a stale copy of the address and would write it back, so it neither writes nor hears the history. */
function takeOverHistory() {
  const real = { push: history.pushState.bind(history), replace: history.replaceState.bind(history), onBack: () => {} };
  history.pushState = history.replaceState = () => {};
  addEventListener("popstate", (event) => {
    event.stopImmediatePropagation();
    real.onBack();
  }, { capture: true });
  return real;
}

/** @param {() => void} onChange Called when Streamlit's own connection is lost, or is back. */
function watchConnection(onChange) {
  const app = document.querySelector("[data-test-connection-state]");
  const connected = () => app?.getAttribute("data-test-connection-state") === "CONNECTED";
  let was = connected();
  const observer = new MutationObserver(() => {
    if (was !== connected()) onChange();
    was = connected();
  });
  if (app) observer.observe(app, { attributeFilter: ["data-test-connection-state"] });
}

/** @param {string} rel @param {string} href */
function linked(rel, href) {
  return new Promise((onload, onerror) => {
    document.head.append(Object.assign(document.createElement("link"), { rel, href, onload, onerror }));
  });
}

/**
 * A browser never asks again for a module that has failed, so each attempt has an address of its own.
 * @param {HTMLElement} parent @param {any} data
 */
async function load(parent, data) {
  const message = Object.assign(document.createElement("p"), { role: "alert", style: "margin-top: 4rem" });
  for (let attempt = 0; ; attempt++) {
    const folder = new URL(`glass/assets/${data.version}${attempt ? `-${Date.now()}` : ""}/`, location.href);
    try {
      for (const name of data.modules) linked("modulepreload", folder + name).catch(() => {});
      const styles = ["style.css", "app.css"].map((name) => linked("stylesheet", folder + name));
      const [module] = await Promise.all([import(`${folder}app.js`), ...styles]);
      message.remove();
      return module;
    } catch {
      message.textContent = Object.values(data.cannotLoad).join(" ");
      if (attempt > 0) parent.append(message);
      await new Promise((resolve) => setTimeout(resolve, RETRY_AFTER[attempt] ?? RETRY_AFTER.at(-1)));
    }
  }
}

/** @param {{ parentElement: HTMLElement, data: any, setTriggerValue: (name: string, value: unknown) => void }} component */
export default function ({ parentElement, data, setTriggerValue }) {
  if (!window.glassApp) {
    const realHistory = takeOverHistory();
    window.glassApp = load(parentElement, data).then(({ start }) => {
      const app = start(data, realHistory);
      watchConnection(app.refresh);
      return app.attach;
    });
  }
  // Streamlit calls this again after each rerun, and when the theme changes.
  window.glassApp.then((attach) => attach(parentElement, data.brought, (wish) => setTriggerValue("bring", wish)));
}
