import js from "@eslint/js";
import { defineConfig } from "eslint/config";
import typescript from "typescript-eslint";

export default defineConfig(
  { ignores: ["test-results"] },
  js.configs.recommended,
  typescript.configs.recommended,
  {
    files: ["bench/**/*.ts", "stored-sites/*.ts", "support/**/*.ts"],
    rules: {
      "@typescript-eslint/explicit-function-return-type": ["error", { allowExpressions: true }],
    },
  },
);
