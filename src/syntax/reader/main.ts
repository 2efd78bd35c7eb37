// The process that parses. It reads files as data, and runs none of them.

import { lstatSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { MAX_PARSED_CHARACTERS } from '../parse.ts';
import { readLeads } from '../read-leads.ts';
import type { Request } from './read-apart.ts';

function readSource(file: string): string {
  const stats = lstatSync(file, { throwIfNoEntry: false });
  return stats?.isFile() && stats.size <= MAX_PARSED_CHARACTERS ? readFileSync(file, 'utf8') : '';
}

process.on('message', ({ patch, reference, folder, paths }: Request) => {
  process.send?.(readLeads(patch, { paths, read: (path) => readSource(join(folder, path)) }, reference));
});
