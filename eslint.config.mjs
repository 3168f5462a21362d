import js from "@eslint/js";
import { defineConfig, globalIgnores } from "eslint/config";
import globals from "globals";
import tseslint from "typescript-eslint";

const SOURCE = ["index.ts", "{provider,emulator,components,automation,policy,cli}/**/*.ts"];

export default defineConfig(
  globalIgnores(["**/dist/", "**/.cache/"]),
  js.configs.recommended,
  tseslint.configs.recommended,
  {
    languageOptions: { globals: globals.node },
    rules: { eqeqeq: "error", "@typescript-eslint/no-unused-vars": ["error", { ignoreRestSiblings: true }] },
  },
  {
    files: SOURCE,
    extends: [tseslint.configs.recommendedTypeCheckedOnly],
    languageOptions: { parserOptions: { projectService: true, tsconfigRootDir: import.meta.dirname } },
  },
  { files: ["**/*.{cjs,js}"], rules: { "@typescript-eslint/no-require-imports": "off" } },
  {
    files: ["tests/**"],
    languageOptions: { globals: globals.mocha },
    rules: { "@typescript-eslint/no-explicit-any": "off" },
  },
);
