import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: [".venv/", ".tools/", ".balancebook/", "build/", "site/"] },
  js.configs.recommended,
  { files: ["generator/**/*.js"], languageOptions: { sourceType: "script", globals: globals.browser } },
  { files: ["generator/balancebook/handbook/play/**/*.js"], languageOptions: { sourceType: "module", globals: { bbStandIns: "readonly" } } },
  { files: ["tests/**/*.js"], languageOptions: { globals: globals.browser } },
];
