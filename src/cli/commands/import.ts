import { join } from 'node:path';
import type { ImportOptions } from '../../authoring/import/format.ts';
import { importCases, type Written } from '../../authoring/import/import-cases.ts';
import { count, listSome } from '../../evidence/evidence.ts';
import { shellWord } from '../../languages/common/shell.ts';
import { inert, inertLines } from '../../report/inert.ts';
import { hang, screenFor } from '../../report/paint.ts';
import { EXIT } from '../exit-status.ts';
import { print, shortPath } from '../output.ts';
import type { Context } from '../perform.ts';

const MOST_DIFFERENCES = 30;

/** Each difference once, the commonest first, with the cases that have it unless all do. */
function sharedDifferences(written: Written[]): string[] {
  const holders = new Map<string, string[]>();
  for (const { id, differences } of written) {
    for (const text of differences) holders.set(text, [...(holders.get(text) ?? []), id]);
  }
  const all = [...holders]
    .sort(([, a], [, b]) => b.length - a.length)
    .map(([text, ids]) => (ids.length === written.length ? text : `${text} (${listSome(ids, 1)})`));
  const rest = all.length - MOST_DIFFERENCES;
  return rest > 0
    ? [...all.slice(0, MOST_DIFFERENCES), `And ${rest} more. Each case.yaml lists its own.`]
    : all;
}

function nextStep({ folder, patch, canBeValidated }: Written): string {
  const place = shortPath(folder);
  if (canBeValidated) return `patchassay validate ${shellWord(place)}`;
  return `patchassay verify ${shellWord(place)} --patch ${patch ? shellWord(join(place, patch)) : 'FIX.diff'}`;
}

export async function run(path: string, flags: ImportOptions, { signal }: Context): Promise<number> {
  const { suite, written, refused } = await importCases(path, flags, signal);
  const screen = screenFor(process.stdout);
  const [first] = written;
  if (first) {
    const what =
      suite === undefined
        ? join(shortPath(first.folder), 'case.yaml')
        : `${count(written.length, 'case')} to ${suite}`;
    const grade = suite && `patchassay bench grade ${shellWord(suite)} --predictions FILE --out results`;
    print([
      `Wrote ${inert(what)}.`,
      '',
      screen.paint('bold', 'What differs from the original'),
      ...sharedDifferences(written).flatMap((difference) => hang('  - ', inert(difference), screen)),
      '',
      screen.paint('bold', 'Next'),
      ...[nextStep(first), grade || []].flat().map((command) => inert(`  ${command}`)),
    ]);
  }
  if (refused.length === 0) return EXIT.clean;
  const causes = refused.flatMap(inertLines).map((line) => `  ${line}`);
  process.stderr.write(`${first ? '\n' : ''}Not imported: ${refused.length}\n${causes.join('\n')}\n`);
  return EXIT.badInput;
}
