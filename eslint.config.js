import js from "@eslint/js";
import hooks from "eslint-plugin-react-hooks";
import { defineConfig } from "eslint/config";
import globals from "globals";
import ts from "typescript-eslint";

/** Metaphors and vague words, each of which has a standard term. */
const DENIED_NAMES = [
  "ctx",
  "seat",
  "seats",
  "shelf",
  "place",
  "room",
  "crew",
  "letter",
  "wanted",
  "given",
  "person",
  "folder",
  "one",
];

const READABILITY_RULES = {
  curly: ["error", "multi-line"],
  "no-cond-assign": ["error", "always"],
  "no-multi-assign": "error",
  "no-nested-ternary": "error",
  "no-sequences": ["error", { allowInParentheses: false }],
  "no-void": "error",
  "no-restricted-syntax": [
    "error",
    {
      selector: "VariableDeclarator[id.type='ArrayPattern'][init.type='ArrayExpression']",
      message: "Declare each variable in its own statement.",
    },
    {
      selector: `:matches(VariableDeclarator, :function, ObjectPattern > Property) > Identifier[name=/^(${DENIED_NAMES.join("|")})$/]:matches(.id, .params, .value)`,
      message: "Use the standard term.",
    },
  ],
};

export default defineConfig(
  { ignores: ["client", "server", "cli", "test-results"] },
  js.configs.recommended,
  { rules: READABILITY_RULES },
  { files: ["**/*.{js,mjs,cjs}"], languageOptions: { globals: { ...globals.node, ...globals.browser } } },
  {
    files: ["**/*.{ts,tsx}"],
    extends: [ts.configs.recommended],
  },
  {
    files: ["{src,preview}/**/*.{ts,tsx}"],
    extends: [ts.configs.recommendedTypeChecked, hooks.configs["recommended-latest"]],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      // One unhandled rejection ends the plugin's process.
      "@typescript-eslint/no-floating-promises": ["error", { ignoreVoid: false }],
      "@typescript-eslint/switch-exhaustiveness-check": [
        "error",
        { considerDefaultExhaustiveForUnions: true },
      ],
      "react-hooks/exhaustive-deps": "error",
    },
  },
  {
    files: ["**/*.{ts,tsx}"],
    rules: {
      "@typescript-eslint/no-unused-vars": ["error", { ignoreRestSiblings: true, argsIgnorePattern: "^_" }],
    },
  },
);
