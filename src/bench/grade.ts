import { existsSync } from 'node:fs';
import { attemptsFile, waitingFile } from '../store/bench/layout.ts';
import type { BenchManifest, Intake } from '../store/bench/manifest.ts';
import { InputError } from '../verdict/input-error.ts';
import { type BenchObservers, catchUp, type GradingSummary, openBenchFolder } from './catch-up.ts';
import { readDisclosure } from './disclosure.ts';
import type { Ledger } from './ledger.ts';
import { type Naming, takeIn } from './predictions/take-in.ts';
import { updateManifest } from './record.ts';
import { type QueueOptions, withRemote } from './remote/with-remote.ts';
import { firstFixes, missingAttempts, refuseReplacements } from './submission.ts';
import { readSuite, type SuiteEntry } from './suite.ts';

export interface GradeOptions extends Naming, BenchObservers, QueueOptions {
  suite: string;
  predictions: string[];
  firstFixes?: boolean;
  countMissing?: boolean;
  disclosure?: string;
  grading: BenchManifest['grading'];
}

export interface GradeResult extends GradingSummary {
  intakes: Intake[];
  /** Cases of the suite for which these predictions had nothing. */
  unattempted: string[];
}

/** Reads what is handed in, and refuses bad input before any attempt or record changes. */
async function receive(options: GradeOptions, suite: Map<string, SuiteEntry>, ledger: Ledger) {
  const { out, predictions, condition } = options;
  const ids = [...suite.keys()];
  const setting = options.disclosure === undefined ? undefined : await readDisclosure(options.disclosure);
  const { attempts, intakes, settings } = await takeIn(predictions, ids, options, out);
  const unknown = intakes.flatMap(({ unknownIds }) => unknownIds);
  if (attempts.length === 0 && unknown.length > 0)
    throw new InputError(
      `None of the predictions is for a case of the suite. They have ids such as ${unknown[0]}, and it has ids such as ${ids[0]}.`,
    );
  const baseline = options.firstFixes ? firstFixes(suite, condition) : [];
  const missing = missingAttempts(attempts, ids, ledger);
  refuseReplacements([...attempts, ...baseline], ledger, out);

  const disclosed = setting ? attempts.map(({ agent, condition }) => ({ agent, condition, ...setting })) : [];
  const news = { ...options, suite, suitePath: options.suite, intakes, implied: settings, disclosed };
  // The record goes first, so that no kill leaves attempts without what was disclosed of them.
  const manifest = await updateManifest(news, ledger.all());
  await ledger.enter([...attempts, ...(options.countMissing ? missing : []), ...baseline]);
  const unattempted = [...new Set(missing.map((attempt) => attempt.case))];
  return { manifest, intakes, unattempted };
}

/** Grades what is handed in, and whatever in `out` is unfinished or was graded by other checks. */
export async function grade(options: GradeOptions): Promise<GradeResult> {
  const { out, predictions } = options;
  if (predictions.length === 0) {
    const stray = (['agent', 'repeat', 'disclosure', 'countMissing'] as const).find(
      (name) => options[name] !== undefined,
    );
    if (stray) throw new InputError(`--${stray.replace('M', '-m')} needs --predictions.`);
    if (!options.firstFixes && !existsSync(attemptsFile(out)) && !existsSync(waitingFile(out)))
      throw new InputError(
        `There is nothing to grade: ${out} has no attempts. Give --predictions, or --first-fixes.`,
      );
  }
  const suite = await readSuite(options.suite, out);
  return openBenchFolder(suite, out, async (ledger) => {
    const { intakes, unattempted, manifest } = await receive(options, suite, ledger);
    const summary = await withRemote(options, undefined, (remote) =>
      catchUp({ ...options, manifest, suite, ledger, remote }),
    );
    return { ...summary, intakes, unattempted };
  });
}
