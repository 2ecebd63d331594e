// catalogue.js is generated from catalogue/browser.toml; see views/assets.py.
export const CATALOGUE: Record<string, Record<string, string>>;
