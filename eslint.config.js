import typescript from "typescript-eslint";

const MARKUP = ["innerHTML", "outerHTML", "insertAdjacentHTML"];

export default typescript.config(
  { files: ["**/*.js"], extends: [typescript.configs.strict] },
  {
    files: ["**/*.ts"],
    extends: [typescript.configs.strictTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      "@typescript-eslint/restrict-template-expressions": ["error", { allowNumber: true }],
      "@typescript-eslint/no-floating-promises": ["error", {
        allowForKnownSafeCalls: [{ from: "package", package: "node:test", name: "test" }],
      }],
      "no-restricted-properties": ["error", ...MARKUP.map((property) =>
        ({ property, message: "Names from game files must stay text." }))],
    },
  },
  { rules: { "eqeqeq": "error", "max-len": ["error", 110] } },
);
