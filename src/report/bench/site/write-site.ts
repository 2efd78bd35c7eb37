import type { BenchResults } from '../../../store/bench/results.ts';
import { attemptsCsv, ratesCsv } from '../csv.ts';
import type { Report } from '../report.ts';
import { casePages } from './case-pages.ts';
import { disclosurePage } from './disclosure.ts';
import { replaceSite, type SiteFiles } from './folder.ts';
import { gridPages } from './grid.ts';
import { keptFiles } from './kept.ts';
import { leaderboardPage } from './leaderboard.ts';
import { planPages } from './plan.ts';
import { evidenceScrubber, publish, publishReport } from './published.ts';
import { ratesPage } from './rates-page.ts';

/** Writes the results as static pages, in place of the site that `folder` held. */
export async function writeSite(results: BenchResults, fullReport: Report, folder: string): Promise<void> {
  const published = publish(results);
  const report = publishReport(fullReport, published);
  const plan = planPages(published.attempts);
  const { open } = published;
  const sources = { open, kept: keptFiles(results.folder, open), scrub: evidenceScrubber(results.folder) };
  const files: SiteFiles = new Map([
    ['.nojekyll', () => ''],
    ['index.html', () => leaderboardPage(published, report)],
    ['rates.html', () => ratesPage(report)],
    ['disclosure.html', () => disclosurePage(published, plan, report)],
    ['attempts.csv', () => attemptsCsv({ attempts: published.attempts })],
    ['rates.csv', () => ratesCsv(report)],
    ['report.json', () => `${JSON.stringify(report)}\n`],
    ...gridPages(published, plan, report),
    ...casePages(published, plan, sources),
  ]);
  replaceSite(folder, files, results.folder);
}
