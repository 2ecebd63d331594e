// The Streamlit component behind every view. It fetches the real script once, and hands each rerun's data to it.

// Streamlit adds a history entry for each change of the link, which would make Back retrace every step.
function keepOneHistoryEntryPerPage() {
  const push = history.pushState.bind(history);
  history.pushState = (state, title, url) =>
    new URL(url, location.href).pathname === location.pathname ? history.replaceState(state, title, url) : push(state, title, url);
}

export default function ({ parentElement, data, setStateValue }) {
  if (!window.glassViews) {
    const href = `${data.assets}/style.css`;
    const link = Object.assign(document.createElement("link"), { rel: "stylesheet", href });
    const styled = new Promise((resolve) => { link.onload = resolve; });
    document.head.append(link);
    keepOneHistoryEntryPerPage();
    window.glassAssets = data.assets;
    window.glassViews = Promise.all([import(`${location.origin}${data.assets}/views.js`), styled]);
  }
  window.glassViews.then(([{ mount }]) => mount(parentElement, data, (actions) => setStateValue("actions", actions)));
}
