import { createHash } from 'node:crypto';
import { join } from 'node:path';
import { createTwoFilesPatch } from 'diff';
import { readReviewed } from '../../src/report/review/reviewed.ts';
import { newRunId, readRun, saveRun } from '../../src/store/runs.ts';
import { prepareStore } from '../../src/store/store.ts';
import { newFolder } from '../support/cases.ts';

export const HOSTILE = `</pre></code></title>"'><script>document.title='run'</script><img src=x onerror=alert(1)> [a](https://x.test) ![b](//x.test/b) www.x.test a@x.test @team #1 \`\`\` \` ]]> {0} %0A\n::error::x\r\n# big\x1b[2J\0\u202e\uffff\ud800`;

export const newStore = () => join(newFolder(), 'store');

/** A stored run that nothing had to execute. `files` maps a path to its text before and after. */
export async function storedRun(
  store,
  { files = { 'a.js': ['one\n', 'two\n'] }, record = {}, applied = true, ...fields } = {},
) {
  await prepareStore(store);
  const changed = Object.entries(files).map(([path, [before, after]]) => ({
    path,
    kind: before === undefined ? 'kept' : before ? 'modified' : 'added',
    role: path.startsWith('test/') ? 'test' : path.endsWith('.md') ? 'other' : 'code',
    before,
    after,
  }));
  const diff = Buffer.from(
    changed
      .filter(({ kind, after }) => kind !== 'kept' && after.length < 10_000)
      .map(({ path, before, after }) => createTwoFilesPatch(`a/${path}`, `b/${path}`, before, after))
      .join(''),
  );
  const { name = 'fix.diff', ...rest } = fields;
  const verdict = {
    ...{ schema: 1, run: newRunId(), case: 'sample', outcome: 'clean', grade: 'S1' },
    patch: { name, sha256: createHash('sha256').update(diff).digest('hex'), repairs: [] },
    answers: { closed: 'yes', preserved: 'yes', noNewFlaw: 'unknown' },
    ...{ findings: [], gaps: [], leads: [], untested: [], gates: {}, checks: [], searches: [] },
    disclosure: { version: '0.1.0', sandbox: 'bubblewrap', seed: 1 },
    ...rest,
  };
  const folder = await saveRun(store, {
    verdict,
    diff,
    caseText: 'version: 1\n',
    logs: new Map([['logs/1.log', 'log\n']]),
    change: applied ? { version: 1, files: changed } : undefined,
    record: {
      case: {
        file: 'case.yaml',
        sha256: createHash('sha256').update('version: 1\n').digest('hex'),
        filesSha256: 'f',
      },
      source: { kind: 'folder', location: '.', sha256: 's' },
      options: {},
      ...record,
    },
  });
  return readRun(folder);
}

export async function reviewedRun(fields) {
  const store = newStore();
  return readReviewed(store, await storedRun(store, fields));
}

/** The text is in every field that a patch, a log or a model can reach. */
export const everywhere = (text) => ({
  name: text,
  outcome: 'incomplete',
  files: { [`${text.replaceAll('\0', '')}.js`]: ['one\n', `${text}\n`] },
  findings: [
    {
      kind: 'open-path',
      summary: text,
      check: text,
      test: text,
      input: text,
      proof: text,
      onBase: text,
      replay: text,
    },
  ],
  gaps: [{ code: 'flaky', blame: 'patch', summary: text, detail: text, affects: [] }],
  leads: [{ kind: 'sibling-site', summary: text, file: text, line: 1 }],
  checks: [{ name: text, kind: 'path', summary: text, hidden: false, passed: false }],
  strength: {
    changedLines: 1,
    coveredLines: 1,
    mutants: 1,
    survivors: [{ file: text, line: 1, summary: text, diff: text }],
  },
  untested: [text],
  record: { author: text, reviewers: [text] },
});
