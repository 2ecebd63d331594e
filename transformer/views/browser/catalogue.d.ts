// catalogue.js is generated from catalogue/browser.toml; see views/assets.py.
export const CATALOGUE: Record<string, Record<string, string>>;
export const GLOSSARY: Record<string, {
  terms: Record<string, { name: string; text: string; symbols: string; stop: string }>;
  spellings: Record<string, string>;
  pattern: string;
}>;
