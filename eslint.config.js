import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: [".venv/", "build/", "transformer/glass.bundle.js"] },
  { ...js.configs.recommended, languageOptions: { globals: { ...globals.browser, FROM_PYTHON: "readonly" } } },
];
