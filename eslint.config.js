import js from "@eslint/js";
import globals from "globals";
import oldestBrowsers from "./eslint.browsers.js";

export default [
  { ignores: [".venv/", "build/", "transformer/glass.bundle.js"] },
  { ...js.configs.recommended, files: ["**/*.js"], languageOptions: { globals: { ...globals.browser, FROM_PYTHON: "readonly" } } },
  ...oldestBrowsers,
];
