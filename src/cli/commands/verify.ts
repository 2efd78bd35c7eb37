import { renderCommands } from '../../report/commands.ts';
import { inertJson } from '../../report/inert.ts';
import { screenFor } from '../../report/paint.ts';
import { renderOverview, renderVerdict } from '../../report/terminal.ts';
import { runOf } from '../../store/runs.ts';
import { locateStore } from '../../store/store.ts';
import { InputError } from '../../verdict/input-error.ts';
import type { VerifyEvent } from '../../verify/options.ts';
import { verify } from '../../verify/verify.ts';
import { EXIT, exitStatus } from '../exit-status.ts';
import type { FlagsOf } from '../options.ts';
import { remark, shortPath } from '../output.ts';
import { readPatches } from '../patches.ts';
import type { Context } from '../perform.ts';
import { checkReportFiles, writeReports } from '../reports.ts';
import type * as usage from '../usage/verifying.ts';

export async function run(
  file: string | undefined,
  {
    patch = [],
    attack,
    json,
    budget,
    policy,
    html,
    markdown,
    sarif,
    junit,
    ...options
  }: FlagsOf<typeof usage.verify>,
  { signal, progress }: Context,
): Promise<number> {
  const reports = { html, markdown, sarif, junit };
  checkReportFiles(reports);
  const screen = screenFor(process.stdout);
  const onEvent = (event: VerifyEvent): void => {
    progress.onEvent(event);
    if (event.type === 'commands') process.stderr.write(renderCommands(event, screenFor(process.stderr)));
    if (event.type !== 'verdict') return;
    const { verdict, folder } = event;
    if (json && verdict.notStored) remark(verdict.notStored);
    process.stdout.write(
      json ? `${inertJson(verdict)}\n` : `\n${renderVerdict(verdict, shortPath(folder), screen)}`,
    );
  };
  const verdicts = await verify({
    ...options,
    attacks: attack,
    budgetMs: budget,
    policy: policy === false ? false : undefined,
    case: file,
    patches: await readPatches(patch, signal),
    onEvent,
    signal,
  });
  if (json) {
    // Someone who reads only the log must still learn how to get a sandbox.
    const refusal = verdicts[0]?.gaps.find(({ code }) => code === 'sandbox-failed');
    if (refusal) remark(refusal.summary);
  } else if (verdicts.length > 1) {
    process.stdout.write(`\n${renderOverview(verdicts, screen)}`);
  }
  const store = locateStore();
  const runs = await Promise.all(verdicts.map((verdict) => runOf(store, verdict)));
  const status = exitStatus(verdicts);
  try {
    await writeReports(reports, store, runs);
  } catch (error) {
    // A report that did not fit must not hide a finding's status.
    if (status === EXIT.clean || !(error instanceof InputError)) throw error;
    remark(error.message);
  }
  return status;
}
