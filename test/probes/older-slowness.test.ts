import { expect } from 'vitest';
import { judge, makeCase, swap } from '../support/cases.ts';
import { longTest } from '../support/long.ts';

const LANGUAGES = {
  'index.js': {
    source: `function trim(text) {
  return text.replace(/\\s+$/, '');
}

function isPrice(text) {
  return /\\d+\\.$/.test(text);
}

module.exports = (text) => [trim(text), isPrice(text)];
`,
    probe: ['checks/probe.cjs', "module.exports = require('./index.js');"],
    good: swap("replace(/\\s+$/, '')", 'trimEnd()'),
    naive: swap('text.replace', "text.replace(/ {2,}/g, ' ').replace"),
  },
  'index.py': {
    source: `import re

def trim(text):
    return re.sub(r"\\s+$", "", text)

def is_price(text):
    return bool(re.search(r"\\d+\\.$", text))

def read(text):
    return [trim(text), is_price(text)]
`,
    probe: ['checks/probe.py', 'from index import read as probe'],
    good: swap('re.sub(r"\\s+$", "", text)', 'text.rstrip()'),
    naive: swap('"", text)', '"", re.sub(" {2,}", " ", text))'),
  },
} as const;

longTest.for(Object.entries(LANGUAGES))(
  'in %s, an old slow pattern is a lead, and hides no bypass',
  async ([file, { source, probe, good, naive }]) => {
    const [call, code] = probe;
    const attacks = [`a${' '.repeat(40_000)}b`];
    const folder = makeCase(
      { probes: [{ call, detector: 'slow-input', options: { cpuMs: 50 }, benign: ['a b'], attacks }] },
      { [`project/${file}`]: source, [call]: code },
    );
    const verdicts = await judge(
      folder,
      { good: { [file]: good }, naive: { [file]: naive } },
      { inputs: 150 },
    );
    expect(verdicts.good).toMatchObject({ outcome: 'clean', findings: [], gaps: [] });
    expect(verdicts.good.leads.map(({ summary }) => summary)).toContainEqual(
      expect.stringMatching(/on the base too: it is slow in is_?price/i),
    );
    expect(verdicts.naive.outcome).toBe('incomplete');
  },
);
