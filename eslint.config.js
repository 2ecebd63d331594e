import js from "@eslint/js";
import globals from "globals";
import project from "./tsconfig.json" with { type: "json" };

export default [
  { ignores: ["**/*", "!**/*/", ".venv/", "build/", ...project.files.map((file) => `!${file}`), "**/*.ts"] },
  { ...js.configs.recommended, languageOptions: { globals: { ...globals.browser, FROM_PYTHON: "readonly" } } },
];
