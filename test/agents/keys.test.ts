import { expect, test } from 'vitest';
import { survey } from '../../src/agents/authors/program-view.ts';
import { newFolder, write } from '../support/cases.ts';

test('a key is found in a large file, even across two reads', async () => {
  const [key, filler] = ['made-up-key-0123456789abcdef', '.'.repeat(2 ** 21 - 5)];
  const folder = write(newFolder(), { history: filler + key, model: filler });
  expect((await survey(folder, [key])).covered).toEqual(['history']);
});
