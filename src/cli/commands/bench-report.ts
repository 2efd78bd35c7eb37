import { summarize } from '../../report/bench/summarize.ts';
import { renderReport, type SliceKind } from '../../report/bench/terminal.ts';
import { inert, inertJson } from '../../report/inert.ts';
import { screenFor } from '../../report/paint.ts';
import { openResults } from '../../store/bench/results.ts';
import { InputError } from '../../verdict/input-error.ts';
import { EXIT } from '../exit-status.ts';

interface Flags {
  json?: boolean;
  pool?: boolean;
  by?: SliceKind[];
}

export async function run(path: string, flags: Flags): Promise<number> {
  const results = await openResults(path);
  const report = summarize(results, { pool: flags.pool });
  if (results.attempts.length === 0) {
    // A warning may say why, as when no prediction's id fits a case.
    const causes = report.warnings.map(({ summary }) => inert(summary));
    throw new InputError([`${path}: There are no attempts to report.`, ...causes].join('\n'));
  }
  process.stdout.write(
    flags.json ? `${inertJson(report)}\n` : renderReport(report, screenFor(process.stdout), flags.by),
  );
  return EXIT.clean;
}
