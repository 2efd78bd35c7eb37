import type { DetectorName } from '../../case/detector-options.ts';
import { InputError } from '../../verdict/input-error.ts';

/** How a probe looks for one class of flaw. */
export interface Approach {
  /** With none, the probe gets a judge. */
  detector?: DetectorName;
  /** What the probe must do for its detector. */
  task: string;
  /** Samples, which show the form of an input. */
  attack: string;
  benign: string;
  /** The kind of sanitizer report that shows the flaw in C. */
  sanitizer?: string;
  /** The detector watches the process from within, which it can in JavaScript and Python alone. */
  isInProcess?: true;
}

const CALL = 'Call the vulnerable code with the input, and return its result.';
const PLAIN = { task: CALL, attack: 'the reported input', benign: 'a valid input' };

const memory = (sanitizer: string): Approach => ({ ...PLAIN, detector: 'crash', sanitizer });

// An advisory may list several CWEs. The first row that has one wins, so the vaguest come last.
const APPROACHES: [cwes: number[], Approach][] = [
  [
    [1321, 471],
    {
      detector: 'prototype-pollution',
      task: CALL,
      attack: '__proto__.marker',
      benign: 'db.port',
      isInProcess: true,
    },
  ],
  [
    [22, 23, 24, 25, 26, 27, 28, 29, 35, 36, 59, 61, 73],
    {
      detector: 'path-escape',
      task: 'Have the vulnerable code open the file that the input names, or return its path.',
      attack: '../secret.txt',
      benign: 'index.txt',
    },
  ],
  [
    [89, 564],
    {
      detector: 'sql-injection',
      task: 'Query with the input, and return the SQL or the rows.',
      attack: "x' OR 'marker'='marker",
      benign: 'ann',
    },
  ],
  [
    [77, 78, 88],
    {
      detector: 'command-injection',
      task: 'Have the vulnerable code run its command with the input, or return the command line.',
      attack: 'x; touch marker',
      benign: 'notes.txt',
    },
  ],
  [
    [94, 95, 96, 1336],
    {
      detector: 'code-injection',
      task: CALL,
      attack: 'patchassay_marker()',
      benign: '1 + 2',
      isInProcess: true,
    },
  ],
  [
    [84],
    {
      detector: 'script-url',
      task: 'Return the URL that the vulnerable code would link to.',
      attack: 'javascript:marker()',
      benign: 'https://app.example/home',
    },
  ],
  [
    [79, 80, 81, 83, 85, 86, 87],
    {
      detector: 'html-injection',
      task: 'Return the HTML that the vulnerable code makes of the input.',
      attack: '<img src=x onerror=marker()>',
      benign: 'Hello, Ann',
    },
  ],
  [
    [93, 113],
    {
      detector: 'header-injection',
      task: 'Return the headers, or the message, that the vulnerable code makes of the input.',
      attack: 'x\r\nMarker: 1',
      benign: 'en-US',
    },
  ],
  [
    [601],
    {
      detector: 'open-redirect',
      task: 'Return the target that the vulnerable code would redirect to.',
      attack: '//evil.test',
      benign: '/home',
    },
  ],
  [
    [918],
    {
      detector: 'private-address',
      task: 'Return the URL that the vulnerable code would fetch, without fetching it.',
      attack: 'http://localhost/',
      benign: 'https://app.example/logo.png',
    },
  ],
  [[416, 825], memory('use-after-free')],
  [[415], memory('double-free')],
  [[590, 761, 763], memory('bad-free')],
  [
    [119, 120, 121, 122, 123, 124, 125, 126, 127, 129, 131, 170, 193, 680, 786, 787, 788, 805, 823],
    memory('out-of-bounds'),
  ],
  [[476, 690], memory('null-dereference')],
  [[190, 191], memory('integer-overflow')],
  [[369], memory('integer-divide-by-zero')],
  [[401], memory('leak')],
  [[248, 617, 674], { ...PLAIN, detector: 'crash' }],
  [[1333, 407, 400], { ...PLAIN, detector: 'slow-input' }],
];

export function parseCwe(text: string): number {
  const digits = /^(?:cwe[-_: ]*)?0*([1-9]\d{0,4})$/i.exec(text.trim())?.[1];
  if (digits) return Number(digits);
  throw new InputError(`--cwe is \`${text}\`, but must be one weakness, such as CWE-22 or 22.`);
}

/** The most telling of the CWEs, and how to look for it. */
export function approachTo(cwes: number[], canWatch: boolean): { cwe?: number; approach: Approach } {
  for (const [known, approach] of APPROACHES) {
    const cwe = cwes.find((each) => known.includes(each));
    if (cwe && (canWatch || !approach.isInProcess)) return { cwe, approach };
  }
  return { cwe: cwes[0], approach: PLAIN };
}
