// The strings of every browser.toml.

let language = "en";

export function speak(chosen) {
  language = chosen;
}

export const spoken = () => language;

// A right-to-left token would otherwise change places with its neighbours.
export const isolated = (label) => (/[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]/.test(label) ? `\u2068${label}\u2069` : label);

export function say(key, values = {}) {
  return FROM_PYTHON.words[key][language].replace(/\{(\w+)\}/g, (_, name) => isolated(values[name]));
}
