// The files are joined into one script, so they share their names. TypeScript checks that each exists.
const rules = [
  "array-callback-return", "eqeqeq", "no-constant-condition", "no-dupe-else-if", "no-empty", "no-eval",
  "no-fallthrough", "no-implied-eval", "no-new-func", "no-self-compare", "no-shadow", "no-unreachable",
  "no-unused-vars", "no-useless-escape", "no-var", "prefer-const",
];

// Users' text must never be parsed as markup.
const markup = ["innerHTML", "outerHTML", "insertAdjacentHTML"].map((property) => ({ property }));

export default [
  {
    files: ["src/page/script/*.js"],
    languageOptions: { ecmaVersion: 2021, sourceType: "script" },
    rules: {
      ...Object.fromEntries(rules.map((rule) => [rule, "error"])),
      "no-restricted-properties": ["error", ...markup],
    },
  },
];
