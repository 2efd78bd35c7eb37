import { expect, test } from 'vitest';
import { renderReport } from '../../../src/report/bench/terminal.ts';
import type { Attempt } from '../../../src/store/bench/attempt.ts';
import { resultsOf, siteOf } from '../site/results.ts';
import { PLAIN_SCREEN } from './made-up-attempts.ts';
import { groupOf, reportOf, sweep, ungraded } from './rows.ts';

async function shown(attempts: Attempt[]) {
  const { files } = await siteOf(resultsOf(attempts));
  return { terminal: renderReport(reportOf(attempts), PLAIN_SCREEN), page: files['rates.html'], files };
}

test('leaks are a rate among all attempts', async () => {
  const attempts = [...sweep(2, 1), ungraded('x', 'leaked'), ungraded('y', 'infrastructure')];
  expect(groupOf(attempts).rates).toMatchObject({ leaked: { count: 1, of: 4 }, clean: { count: 1, of: 2 } });
  const { terminal, page } = await shown(attempts);
  expect(terminal).toMatch(/Leaks\n.*\n.*\n +a +25\.0% +4\.6–69\.9% +1\/4\n/);
  expect(page).toMatch(/leaked<small.*25\.0% <small>1\/4/s);
});

test('nothing is shown where there is nothing to tell', async () => {
  const { terminal, page } = await shown(sweep(2, 1));
  expect(terminal + page).not.toMatch(/leak|likeness/i);
});
