import { spawn } from 'node:child_process';
import { resolve } from 'node:path';
import { inert, inertJson } from '../../report/inert.ts';
import { screenFor } from '../../report/paint.ts';
import { decisionLines } from '../../report/record.ts';
import { renderVerdict } from '../../report/terminal.ts';
import { readDecisions } from '../../store/decisions.ts';
import { openRun } from '../../store/runs.ts';
import { locateStore, reviewFile } from '../../store/store.ts';
import { EXIT } from '../exit-status.ts';
import { checkReportFiles, type ReportFiles, writeReports } from '../reports.ts';
import { shortPath } from '../short-path.ts';

export async function review(id: string, { out, open }: { out?: string; open?: boolean }): Promise<number> {
  const store = locateStore();
  const run = await openRun(store, id);
  const html = resolve(out ?? reviewFile(store, run.verdict.run));
  checkReportFiles({ html });
  await writeReports({ html }, store, [run]);
  process.stdout.write(`${inert(html)}\n`);
  if (open)
    spawn(process.platform === 'darwin' ? 'open' : 'xdg-open', [html], { detached: true, stdio: 'ignore' })
      .on('error', () =>
        process.stderr.write('There is no program to open it with. Open that file in a browser.\n'),
      )
      .unref();
  return EXIT.clean;
}

export async function show(
  id: string,
  { json, ...files }: ReportFiles & { json?: boolean },
): Promise<number> {
  checkReportFiles(files);
  const store = locateStore();
  const run = await openRun(store, id);
  const { verdict, record, folder } = run;
  const decisions = await readDecisions(store, verdict.run, verdict.patch.sha256);
  await writeReports(files, store, [run]);
  const screen = screenFor(process.stdout);
  const decided = decisions.flatMap((decision) => decisionLines(decision, screen));
  const text = json
    ? inertJson({ ...verdict, createdAt: record.createdAt, author: record.author ?? null, decisions })
    : [
        renderVerdict(verdict, shortPath(folder), screen, { numbersLeads: true }),
        ...(decided.length > 0
          ? [screen.paint('bold', 'Decisions'), ...decided]
          : ['No decision is recorded.']),
      ].join('\n');
  process.stdout.write(`${text}\n`);
  return EXIT.clean;
}
