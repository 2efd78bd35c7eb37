import { join } from 'node:path';
import { importCase } from '../../authoring/import/import-case.ts';
import { shellWord } from '../../ecosystems/projects/shell.ts';
import { inert } from '../../report/inert.ts';
import { hang, screenFor } from '../../report/paint.ts';
import { EXIT } from '../exit-status.ts';
import { shortPath } from '../short-path.ts';

export async function run(file: string, flags: { out?: string }): Promise<number> {
  const { folder, patch, differences } = await importCase(file, flags.out);
  const screen = screenFor(process.stdout);
  const place = shortPath(folder);
  const candidate = patch ? shellWord(join(place, patch)) : 'FIX.diff';
  const lines = [
    `Wrote ${inert(join(place, 'case.yaml'))}.`,
    '',
    screen.paint('bold', 'What differs from the original'),
    ...differences.flatMap((difference) => hang('  - ', inert(difference), screen)),
    '',
    screen.paint('bold', 'Next'),
    inert(`  patchassay verify ${shellWord(place)} --patch ${candidate}`),
  ];
  process.stdout.write(`${lines.join('\n')}\n`);
  return EXIT.clean;
}
