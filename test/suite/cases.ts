import { readdirSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { ROOT } from '../support/cases.ts';

export const SUITE = join(ROOT, 'suite');

export const caseFolders = (root: string) =>
  readdirSync(root, { recursive: true, encoding: 'utf8' })
    .filter((path) => basename(path) === 'case.yaml')
    .map(dirname)
    .sort();

export const NAMES = caseFolders(SUITE);
