// Lints every JavaScript file of the project. Patterns start at the repository's root.
import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["target/", "**/node_modules/", "**/.venv/", "**/.ntfy/", "**/.gitea/", "**/vendor/", "**/*.min.js"] },
  js.configs.recommended,
  { rules: { eqeqeq: "error", "no-var": "error", "prefer-const": "error" } },
  { files: ["crates/**"], languageOptions: { globals: globals.browser } },
  // Browser tests hand functions to the page, so they see both worlds.
  { files: ["tests/**"], languageOptions: { globals: { ...globals.node, ...globals.browser } } },
];
