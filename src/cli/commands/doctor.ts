import { inert } from '../../report/inert.ts';
import { hang, type Screen, type Style } from '../../report/paint.ts';
import { type Diagnosis, doctor } from '../../verify/doctor.ts';
import { EXIT } from '../exit-status.ts';
import { printResult } from '../output.ts';

const MARKS: Record<Diagnosis['status'], [Style, string]> = {
  ok: ['green', '✓'],
  limited: ['yellow', '!'],
  missing: ['red', '✗'],
};

function render(diagnoses: Diagnosis[], isReady: boolean, screen: Screen): string {
  const width = Math.max(...diagnoses.map(({ name }) => name.length));
  const rows = diagnoses.flatMap(({ name, status, detail, cure }) => [
    ...hang(`${screen.paint(...MARKS[status])} ${name.padEnd(width)}  `, inert(detail), screen),
    ...(cure ? hang(`${' '.repeat(width + 4)}cure: `, cure, screen) : []),
  ]);
  return [
    ...rows,
    '',
    isReady ? 'patchassay can verify patches here.' : 'patchassay cannot verify patches here yet.',
  ].join('\n');
}

export async function run(flags: { json?: boolean }): Promise<number> {
  const checks = await doctor();
  const ready = checks.every(({ status }) => status !== 'missing');
  printResult(flags.json, { schema: 1, ready, checks }, (screen) => render(checks, ready, screen));
  return ready ? EXIT.clean : EXIT.inconclusive;
}
