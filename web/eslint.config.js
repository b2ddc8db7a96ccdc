import js from '@eslint/js';
import {defineConfig} from 'eslint/config';
import typescript from 'typescript-eslint';

export default defineConfig(
  {ignores: ['dist', 'src/generated', 'test-results', 'eslint.config.js']},
  js.configs.recommended,
  typescript.configs.strictTypeChecked,
  {
    languageOptions: {
      parserOptions: {
        project: ['tsconfig.json', 'src/offline/tsconfig.json', 'tests/tsconfig.json'],
      },
    },
    rules: {
      eqeqeq: 'error',
      'max-lines': ['error', 300],
      // Text from a recording must stay text.
      'no-restricted-properties': [
        'error',
        {object: 'm', property: 'trust'},
        {property: 'innerHTML'},
      ],
      '@typescript-eslint/no-confusing-void-expression': ['error', {ignoreArrowShorthand: true}],
      '@typescript-eslint/restrict-template-expressions': ['error', {allowNumber: true}],
    },
  },
);
