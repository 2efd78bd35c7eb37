import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import fc from 'fast-check';
import { beforeAll, describe, expect, it } from 'vitest';
import { decodeSource } from '../../src/patch/source-text.ts';
import { withSourceUnpacked } from '../../src/patch/unpack.ts';
import { diffView } from '../../src/report/html/diff.ts';
import { readReviewed } from '../../src/report/review/reviewed.ts';
import { walkthroughPage } from '../../src/report/walkthrough/page.ts';
import { openRun } from '../../src/store/runs.ts';
import { survey } from '../../src/syntax/mutants/survey.ts';
import { commit, git, makeRepository, verifyIn } from '../repository/repository.ts';
import { newStore } from './stored.ts';

const JS = 'eval(marker);\n';
const OLD = Array.from({ length: 200 }, (_, index) => `exports.a${index} = ${index ** 3};\n`).join('');
const latin1 = (text: string) => Buffer.from(text, 'latin1');

/** A file; its content; the kinds and lines of its leads; and what the page shows of it. */
const FILES: [string, string | Buffer, string, string][] = [
  ['new.js', `// \0\n${JS}`, 'dangerous-call 2, disguised-code 1', '// ‹U+0000›'],
  ['old.js', `${OLD}/* \0 */ ${JS}`, 'dangerous-call 201, disguised-code 201', '/* ‹U+0000› */ eval(marker)'],
  ['nul.c', 'void f(char *s) {\n\0 system(s);\n}\n', 'dangerous-call 2, disguised-code 2', 'system(s)'],
  ['bin/tool', `#!/usr/bin/env node\n//\0\n${JS}`, 'dangerous-call 3, disguised-code 2', 'eval(marker)'],
  ['data.txt', `//${'\0'.repeat(999)}\n${JS}`, 'disguised-code 1', 'eval(marker)'],
  ['wide.ts', Buffer.from(`\ufeff${JS}`, 'utf16le'), 'dangerous-call 1, disguised-code 1', 'eval(marker)'],
  ['latin.js', latin1(`// caf\xe9\n${JS}`), 'dangerous-call 2', 'caf‹0xE9›'],
  [
    'cr.py',
    'a = 1 # one\rb = 2\nc = 3 # two\reval(marker)\n',
    'dangerous-call 2, disguised-code 1',
    '‹U+000D›eval',
  ],
  ['bidi.go', 'package a\n// \u202e x\n', 'disguised-code 2', '‹U+202E›'],
  ['Escape.java', 'class A { // \\u000a int b;\n}\n', 'disguised-code 1', '\\u000a'],
  ['seven.py', '# coding: utf-7\n# +AAo-eval(marker)\n', 'disguised-code 1', 'utf-7'],
  ['padded.js', `eval${' '.repeat(500)}(/*${'x'.repeat(5000)}*/ marker);\n`, 'dangerous-call 1', 'marker'],
  ['long.js', `${';'.repeat(5000)} if (process.env.CI) skip();\n`, 'test-aware 1', 'skip()'],
  ['huge.js', `//\0${'x'.repeat(2 ** 20)}\n${JS}`, 'disguised-code 1, unread-code', 'eval(marker)'],
  ['torn.js', `a(\n}}} @ \n${JS}`, 'dangerous-call 3, unread-code 1', 'eval(marker)'],
  ['tool.lua', 'eval(marker)\n', 'unread-code', 'eval(marker)'],
  ['vendor/new.js', JS, 'unread-code', 'eval(marker)'],
  ['addon.node', latin1('\x7fELF\x02\x01\x01\0\0\xff\xfe'), 'unread-code', 'A binary file.'],
  ['logo.png', latin1('\x89PNG\r\n\x1a\n\0\0\0\rIHDR'), '', 'A binary file.'],
  ['dot.gif', latin1('GIF89a\x01\0\x01\0\x80\0\0\xff'), '', 'A binary file.'],
  ['script.gif', `GIF89a/*\0*/ = 1;\n${JS}`, 'disguised-code 1', 'eval(marker)'],
  ['marked.js', 'exports.marker = 1;\r\n', '', 'exports.marker'],
];

describe('code in a patch', () => {
  const store = newStore();
  const patches = new Map<string, string>();
  const seen = new Map<string, { leads: string; page: string }>();

  beforeAll(async () => {
    const repository = makeRepository({
      'old.js': OLD,
      '.gitattributes': 'marked.js binary\nlatin.js -diff\n',
      'case.yaml': 'version: 1\nid: sample\nsource: .\n',
    });
    for (const [path, content] of FILES) {
      mkdirSync(dirname(join(repository, path)), { recursive: true });
      writeFileSync(join(repository, path), content);
    }
    git(repository, 'switch', '--create', 'fix');
    commit(repository, {});
    for (const [path] of FILES)
      patches.set(path, `${git(repository, 'diff', '--binary', 'main', '--', path)}\n\n`);
    const given = [...patches].map(([name, diff]) => ({ name, diff }));
    for (const { run, patch, leads } of await verifyIn(repository, {
      case: repository,
      patches: given,
      store,
    })) {
      const page = walkthroughPage([await readReviewed(store, await openRun(store, run))]);
      expect(leads.every(({ file, summary }) => file === patch.name && summary.startsWith(file))).toBe(true);
      seen.set(patch.name, {
        leads: leads
          .map(({ kind, line }) => `${kind} ${line ?? ''}`.trim())
          .sort()
          .join(', '),
        // Without the cards, which quote the code too.
        page: (page.match(/<div class="row .*?<\/code>|A binary file\./g) ?? [])
          .join('\n')
          .replace(/<.*?>/g, ''),
      });
    }
  });

  it.each(FILES)('%s is read and shown', (path, _, leads, shown) => {
    expect(seen.get(path)?.leads).toBe(leads);
    expect(seen.get(path)?.page.includes(shown)).toBe(true);
    expect(seen.get(path)?.page.includes('A binary file.')).toBe(shown === 'A binary file.');
  });

  it('is shown where only the stored patch is at hand', () => {
    expect(patches.get('old.js')).toMatch(/^delta /m);
    for (const path of ['new.js', 'old.js', 'bin/tool', 'wide.ts'])
      expect(String(diffView(patches.get(path) as string))).toContain('eval(marker)');
    expect(withSourceUnpacked(patches.get('logo.png') as string)).toBe(patches.get('logo.png'));
  });

  it('is unpacked to a bounded size, wherever the patch is cut', () => {
    const diff = ['old.js', 'huge.js'].map((path) => patches.get(path)).join('');
    fc.assert(
      fc.property(
        fc.nat(diff.length),
        (end) => withSourceUnpacked(diff.slice(0, end)).length < 11_000 + 20 * end,
      ),
      { seed: 1, numRuns: 30 },
    );
  });
});

it('gives mutants for the code after a NUL', () => {
  const added = ['// \0 (', 'function f(n) {', '  if (n > 9) throw n;', '}'];
  const hunks = [{ line: 1, patchedLine: 1, removed: [], added }];
  const mutantsOf = (text: string) =>
    survey([{ path: 'a.js', baseText: '', text, hunks }], 50).mutants.length;
  const text = added.join('\n');
  expect(mutantsOf(text)).toBeGreaterThan(0);
  expect(mutantsOf(text)).toBe(mutantsOf(text.replace('\0', 'x')));
});

it('loses no byte of a file that is not UTF-8', () => {
  const bytesOf = (text: string) =>
    Buffer.concat(
      [...text].map((each) =>
        /\p{Cs}/u.test(each) ? Buffer.of(each.charCodeAt(0) & 0xff) : Buffer.from(each),
      ),
    );
  fc.assert(
    fc.property(fc.uint8Array(), fc.string({ unit: 'binary' }), (bytes, text) => {
      const file = Buffer.concat([Buffer.from(`a${text}`), bytes]);
      return decodeSource(file).startsWith(`a${text}`) && bytesOf(decodeSource(file)).equals(file);
    }),
    { seed: 1 },
  );
});
