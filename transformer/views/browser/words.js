// catalogue.js is generated from catalogue/browser.toml; see views/assets.py.
import { CATALOGUE } from "./catalogue.js";

let language = "en";

export function speak(chosen) {
  language = chosen;
}

export function say(key, values = {}) {
  return CATALOGUE[key][language].replace(/\{(\w+)\}/g, (_, name) => values[name]);
}
