// The Streamlit component behind every view. It fetches the real script once, and hands each rerun's data to it.
export default function ({ parentElement, data, setStateValue }) {
  if (!window.glassViews) {
    const href = `${data.assets}/style.css`;
    const link = Object.assign(document.createElement("link"), { rel: "stylesheet", href });
    const styled = new Promise((resolve) => { link.onload = resolve; });
    document.head.append(link);
    window.glassAssets = data.assets;
    window.glassViews = Promise.all([import(`${location.origin}${data.assets}/views.js`), styled]);
  }
  window.glassViews.then(([{ mount }]) => mount(parentElement, data, (actions) => setStateValue("actions", actions)));
}
