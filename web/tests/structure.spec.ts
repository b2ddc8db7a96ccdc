import {expect, test} from '@playwright/test';
import {readdirSync, readFileSync} from 'node:fs';
import path from 'node:path';

const SOURCE = path.join(import.meta.dirname, '../src');

function importsOf(file: string): string[] {
  const names = [
    ...readFileSync(path.join(SOURCE, file), 'utf8').matchAll(/from '(\.[./\w]*\/\w+)'/g),
  ];
  return names.map(([, name = '']) => `${path.join(path.dirname(file), name)}.ts`);
}

test('no two modules import each other, even by way of others', () => {
  const isOurs = (file: string) => file.endsWith('.ts') && !file.startsWith('generated');
  const files = readdirSync(SOURCE, {recursive: true, encoding: 'utf8'}).filter(isOurs);
  const left = new Set(files);
  // What imports nothing that is left can be part of no cycle.
  for (let before = Infinity; left.size < before;) {
    before = left.size;
    for (const file of left)
      if (!importsOf(file).some((other) => left.has(other))) left.delete(file);
  }
  expect(files.length).toBeGreaterThan(50);
  expect([...left]).toEqual([]);
});
