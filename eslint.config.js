import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: [".tools/", "data/", "dist/", "examples/phaser/dist/", "test/release/v*/"] },
  js.configs.recommended,
  {
    languageOptions: { globals: { ...globals.browser, ...globals.node } },
    rules: { eqeqeq: "error", "no-var": "error", "prefer-const": "error" },
  },
];
