// Which stops of the course this browser has seen. It is kept here alone, and never sent.
// @ts-check

const KEY = "glass.progress";
const FORMAT = 1;

/** @returns {{ seen: string[], last: string }} */
export function progress() {
  try {
    const { format, seen, last } = JSON.parse(localStorage.getItem(KEY) ?? "");
    if (format === FORMAT) return { seen: [...seen], last };
  } catch {
    // There is none yet, or the browser allows no storage.
  }
  return { seen: [], last: "" };
}

/** @param {string} stop @param {boolean} isOpening The first screen is no place to go on from. */
export function markSeen(stop, isOpening) {
  const { seen, last } = progress();
  try {
    localStorage.setItem(KEY, JSON.stringify({ format: FORMAT, seen: [...new Set([...seen, stop])], last: isOpening ? last : stop }));
  } catch {
    // The course works without.
  }
}
