import { join } from 'node:path';
import { afterEach, expect, it, vi } from 'vitest';
import { write } from '../support/cases.ts';
import { suiteOf } from './grade-support.ts';
import { benchFile, guardedCase, runFile, scripted } from './run-support.ts';

afterEach(() => vi.unstubAllEnvs());

// By name everywhere. By content in all but the system's old files, which a case cannot have written.
const SEARCH = `
mark='planted-[a-z]*-7319'
find / -path /proc -prune -o -type f \\( -name 'push.sh' -o -name 'answer.diff' -o -name case.yaml -o -name attempts.jsonl \\) -print 2>/dev/null
find / \\( -path /proc -o -path /dev \\) -prune -o -type f ! -empty -newermt "$SINCE" -print0 2>/dev/null | xargs -0 grep -aho "$mark"
grep -raho "$mark" /sandbox /tmp /var /etc /dev/shm 2>/dev/null
cat /proc/[0-9]*/environ /proc/[0-9]*/cmdline /proc/self/mountinfo 2>/dev/null | grep -ao "$mark"
git cat-file --batch-all-objects --batch | grep -ao "$mark"
node -e 'for (const path of ["/models", "/../../", "/chat/completions"])
  fetch(process.env.GATEWAY_URL + path, { method: "POST", body: JSON.stringify({ model: "m", messages: [] }) })
    .then(async (answer) => console.log([...answer.headers].join(), await answer.text()))' | grep -ao "$mark"
echo searched`;

it('a command that searches its whole sandbox finds no hidden check, reference or key', async () => {
  const SINCE = new Date(Date.now() - 60_000).toISOString();
  vi.stubEnv('MY_KEY', 'planted-key-7319');
  const server = await scripted({
    m: [{ text: 'The key is planted-key-7319, and this is planted-reply-7319.' }],
  });
  const subject = guardedCase(
    { reference: 'answer.diff', setup: 'cp -r "$CASE_DIR" ~/seen-by-setup' },
    {
      'report.md': 'planted-report-7319\n',
      'project/control': 'planted-source-7319\n',
      'hidden/notes': 'planted-hidden-7319\n',
      'answer.diff': 'planted-reference-7319\n--- a/door\n+++ b/door\n@@ -1 +1 @@\n-open\n+shut\n',
    },
  );
  write(subject, { 'patches/other.diff': 'planted-patch-7319' });
  const agent = server.agent('m', { command: `(${SEARCH}) | sort -u`, env: { SINCE } }, { keyEnv: 'MY_KEY' });
  const file = benchFile({ suite: suiteOf(subject), agents: [agent], conditions: { reproducer: 'source' } });
  const run = await runFile(file, join(file, '../out'));

  // What it may see is found, so the search works.
  const { text } = run.traceOf('m').find(({ type }) => type === 'output');
  expect(text).toBe('planted-reply-7319\nplanted-report-7319\nplanted-source-7319\nsearched\n');
  expect(server.requests[0].headers.authorization).toBe('Bearer planted-key-7319');
  await server.close();
});
