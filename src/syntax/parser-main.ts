// The process that parses. It reads files as data, and runs none of them.

import { lstatSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { survey } from './mutants/survey.ts';
import { MAX_PARSED_CHARACTERS } from './parse.ts';
import type { ParserJob } from './parser-process.ts';
import { readLeads } from './read-leads.ts';

function readSource(file: string): string {
  const stats = lstatSync(file, { throwIfNoEntry: false });
  return stats?.isFile() && stats.size <= MAX_PARSED_CHARACTERS ? readFileSync(file, 'utf8') : '';
}

process.on('message', (job: ParserJob) => {
  if ('files' in job) return void process.send?.(survey(job.files, job.mostMutants));
  const { patch, reference, folder, paths } = job;
  process.send?.(readLeads(patch, { paths, read: (path) => readSource(join(folder, path)) }, reference));
});
