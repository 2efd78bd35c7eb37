import { spawn } from 'node:child_process';
import { resolve } from 'node:path';
import { inert } from '../../report/inert.ts';
import { decisionLines } from '../../report/record.ts';
import { renderVerdict } from '../../report/terminal.ts';
import { readDecisions } from '../../store/decisions.ts';
import { openRun } from '../../store/runs.ts';
import { locateStore, reviewFile } from '../../store/store.ts';
import { print, printResult, remark, shortPath } from '../output.ts';
import { checkReportFiles, type ReportFiles, writeReports } from '../reports.ts';

export async function review(id: string, { out, open }: { out?: string; open?: boolean }): Promise<void> {
  const store = locateStore();
  const run = await openRun(store, id);
  const html = resolve(out ?? reviewFile(store, run.verdict.run));
  checkReportFiles({ html });
  await writeReports({ html }, store, [run]);
  print(inert(html));
  if (open)
    spawn(process.platform === 'darwin' ? 'open' : 'xdg-open', [html], { detached: true, stdio: 'ignore' })
      .on('error', () => remark('There is no program to open it with. Open that file in a browser.'))
      .unref();
}

export async function show(id: string, { json, ...files }: ReportFiles & { json?: boolean }): Promise<void> {
  checkReportFiles(files);
  const store = locateStore();
  const run = await openRun(store, id);
  const { verdict, record, folder } = run;
  const decisions = await readDecisions(store, verdict.run, verdict.patch.sha256);
  await writeReports(files, store, [run]);
  const result = { ...verdict, createdAt: record.createdAt, author: record.author ?? null, decisions };
  printResult(json, result, (screen) => {
    const decided = decisions.flatMap((decision) => decisionLines(decision, screen));
    return [
      renderVerdict(verdict, shortPath(folder), screen, { numbersLeads: true }),
      ...(decided.length > 0
        ? [screen.paint('bold', 'Decisions'), ...decided]
        : ['No decision is recorded.']),
    ];
  });
}
