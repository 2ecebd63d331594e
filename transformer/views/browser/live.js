// The browser's side of ui/live.py.
import { afterPaint } from "./dom.js";

function writeLink(values) {
  const address = new URL(location.href);
  for (const [name, value] of Object.entries(values)) {
    if (value === null) address.searchParams.delete(name);
    else address.searchParams.set(name, value);
  }
  history.replaceState(history.state, "", address);
}

// Sends a view's unanswered actions, one request at a time, until none is left.
export async function askServer(state, receive) {
  if (state.asking) return;
  state.asking = true;
  try {
    while (state.pending.length > 0) {
      const response = await fetch(`/glass/live/${state.data.token}`, { method: "POST", body: JSON.stringify(state.pending) });
      if (!response.ok) throw new Error(response.statusText);
      const answer = await response.json();
      if (!state.root.isConnected) return;
      receive({ ...state.data, ...answer });
    }
    afterPaint().then(() => state.root.isConnected && writeLink(state.data.link));
  } catch {
    state.deliver(state.pending.splice(0)); // the session is gone: a Streamlit rerun opens a new one
  } finally {
    state.asking = false;
  }
}
