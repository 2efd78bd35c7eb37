import { expect, test } from 'vitest';
import { tellBoth } from '../../src/search/inputs/bytes/kind.ts';
import { makeCase, patchFor, swap, write } from '../support/cases.ts';
import { table } from './table.ts';

// Prints each line of a file with its kind, and a number that is never the same.
const SCRIPT = `echo "run $(od -An -N4 -tu4 /dev/urandom | tr -d ' ')"
case $1 in *.txt) ;; *) exit 9 ;; esac
while read -r kind value; do
  # guard
  echo "$kind: $value"
done < "$1"
`;

const guard = (code: string) => ({ 'list.sh': swap('# guard', code) });
const good = guard('[ "$kind" != run ] || exit 1');
const refusesMixed = guard('[ -z "$last" ] || [ $last = $kind ] || exit 1; last=$kind');

const project =
  (fields: object = {}) =>
  () => {
    const folder = makeCase(
      { compare: [{ run: 'sh list.sh "$INPUT"', benign: 'inputs' }], ...fields },
      { 'project/list.sh': SCRIPT, 'inputs/a.txt': 'word a\nword b\n', 'inputs/b.txt': 'number 1\n' },
    );
    return write(folder, { 'good.diff': patchFor(folder, good).diff });
  };

// These cases have no reproducer.
const NO_MORE = 'no-evidence case';
const FEW = { inputs: 12 };

table(
  'files compared',
  project(),
  {
    good: [good, `inconclusive, ${NO_MORE}`],
    'changes a benign file': [guard('value=x'), `behavior-changed, behavior-change compare, ${NO_MORE}`],
    'refuses mixed input': [refusesMixed, `inconclusive, ${NO_MORE}, lead neighbor-changed`],
    'dies on a benign file': [guard('kill -SEGV $$'), `new-flaw, new-flaw compare, ${NO_MORE}`],
  },
  FEW,
);

table(
  'files compared, with a reference',
  project({ reference: 'good.diff', mayChange: ['b.txt'] }),
  {
    'changes a file that may change': [
      guard('[ $kind != number ] || value=x'),
      `inconclusive, ${NO_MORE}, lead benign-changed`,
    ],
  },
  FEW,
);

table(
  'files compared, with a reference that takes mixed input',
  project({ reference: 'good.diff' }),
  { 'refuses it': [refusesMixed, `behavior-changed, behavior-change compare, ${NO_MORE}`] },
  FEW,
);

table(
  'a command that refuses every benign file',
  project({ compare: [{ run: 'false "$INPUT"', benign: 'inputs' }] }),
  {
    good: [good, `inconclusive, check-broken case, ${NO_MORE}`],
  },
);

const scripted = (script: string, inputs: object) => () =>
  makeCase(
    { compare: [{ run: 'sh list.sh "$INPUT"', benign: 'inputs' }] },
    { 'project/list.sh': `${script}\n# guard\n`, ...inputs },
  );
const CHANGED = `behavior-changed, behavior-change compare, ${NO_MORE}`;
const NO_NEIGHBORS = { budgetMs: 0 };

table(
  'output of more than 1 MiB',
  scripted('yes line | head -c 1100000', { 'inputs/a': 'a\n' }),
  { 'changes its end': [guard('echo more'), CHANGED], 'keeps it': [guard(':'), `inconclusive, ${NO_MORE}`] },
  NO_NEIGHBORS,
);

table(
  'benign files of two kinds',
  scripted(':', { 'inputs/a.txt': 'a\n', 'inputs/b.csv': 'b,c\n' }),
  {
    'refuses the second': [guard('case $1 in *.csv) exit 1 ;; esac'), CHANGED],
    'refuses with a negative error code': [guard('exit 151'), CHANGED],
  },
  NO_NEIGHBORS,
);

test('long outputs are shown from where they part', () => {
  const start = 'x'.repeat(100);
  expect(
    tellBoth({ before: { input: '', result: `${start}a` }, after: { input: '', result: `${start}b` } }),
  ).toEqual([
    expect.stringMatching(/^prints 84 bytes, then .*a"$/),
    expect.stringMatching(/^prints 84 bytes, then .*b"$/),
  ]);
});
