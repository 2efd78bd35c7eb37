import { mkdir, stat, writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import { withCurrentSuite } from '../../bench/current-suite.ts';
import { agreementOf } from '../../report/bench/agreement/agreement-of.ts';
import { readLabels } from '../../report/bench/agreement/read-labels.ts';
import { renderAgreement } from '../../report/bench/agreement/render.ts';
import { attemptsCsv } from '../../report/bench/csv.ts';
import type { Report } from '../../report/bench/report.ts';
import { publishRows } from '../../report/bench/site/published.ts';
import { writeSite } from '../../report/bench/site/write-site.ts';
import { summarize } from '../../report/bench/summarize.ts';
import { renderReport } from '../../report/bench/terminal.ts';
import { inert, inertJson } from '../../report/inert.ts';
import { screenFor } from '../../report/paint.ts';
import { attemptsFile, manifestFile } from '../../store/bench/layout.ts';
import { openResults } from '../../store/bench/results.ts';
import { InputError } from '../../verdict/input-error.ts';
import type { FlagsOf } from '../options.ts';
import { remark } from '../output.ts';
import type * as usage from '../usage/bench.ts';

type BenchReportFlags = FlagsOf<typeof usage.report>;

/** Labels are often typed into an earlier export, so a slip here could erase days of review. */
async function refuseToOverwrite(file: string, inputs: string[]): Promise<void> {
  const identify = (path: string) =>
    stat(path, { bigint: true }).then(
      ({ dev, ino }) => `${dev}:${ino}`,
      () => undefined,
    );
  const target = await identify(file);
  if (target && (await Promise.all(inputs.map(identify))).includes(target))
    throw new InputError(`${file} is one of this report's inputs. Name another file for --csv.`);
}

async function writeCsv(file: string, text: string): Promise<void> {
  try {
    await mkdir(dirname(file), { recursive: true });
    await writeFile(file, text);
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    throw new InputError(`Cannot write ${file} (${code}). Name a file that you can write.`);
  }
}

function show(report: Report, { json, by }: BenchReportFlags): string {
  if (json) return `${inertJson(report)}\n`;
  const screen = screenFor(process.stdout);
  const agreement = report.agreement ? `\n${renderAgreement(report.agreement, screen)}\n` : '';
  return renderReport(report, screen, by) + agreement;
}

export async function run(path: string, flags: BenchReportFlags): Promise<void> {
  const results = await withCurrentSuite(await openResults(path), flags.suite);
  const report = summarize(results, { pool: flags.pool });
  if (results.attempts.length === 0) {
    // A warning may say why, as when no prediction's id fits a case.
    const causes = report.warnings.map(({ summary }) => inert(summary));
    throw new InputError([`${path}: There are no attempts to report.`, ...causes].join('\n'));
  }
  const { labels, site, csv } = flags;
  if (labels !== undefined) report.agreement = agreementOf(results.attempts, await readLabels(labels));

  if (results.doubt && (csv ?? site) !== undefined) remark(results.doubt);
  if (csv !== undefined) {
    const inputs = [path, attemptsFile(results.folder), manifestFile(results.folder), labels ?? ''];
    await refuseToOverwrite(csv, inputs);
    await writeCsv(csv, attemptsCsv({ attempts: publishRows(results) }));
    remark(`Wrote the attempts to ${csv}`);
  }
  if (site !== undefined) {
    await writeSite(results, report, site);
    remark(`Wrote the site to ${site}. Open index.html there.`);
  }
  process.stdout.write(show(report, flags));
}
