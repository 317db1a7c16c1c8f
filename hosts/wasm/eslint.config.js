import js from "@eslint/js";
import typescript from "typescript-eslint";

const typed = typescript.config(js.configs.recommended, typescript.configs.strictTypeChecked, {
  languageOptions: { parserOptions: { projectService: true } },
  rules: {
    "max-len": ["error", 120],
    "@typescript-eslint/explicit-function-return-type": ["error", { allowExpressions: true }],
    "@typescript-eslint/restrict-template-expressions": ["error", { allowNumber: true }],
    "@typescript-eslint/no-floating-promises": [
      "error",
      { allowForKnownSafeCalls: [{ from: "package", package: "node:test", name: "test" }] },
    ],
  },
});

// A plain script belongs to no project.
export default typescript.config(typed, {
  files: ["*.mjs"],
  extends: [typescript.configs.disableTypeChecked],
  languageOptions: { globals: { WebAssembly: "readonly" } },
  // JavaScript has no syntax for it. Its types are in comments, and `tsc --checkJs` holds it to them.
  rules: { "@typescript-eslint/explicit-function-return-type": "off" },
});
