import { sortBy } from 'es-toolkit/array';
import { crash } from '../../search/detectors/crash.ts';
import type { Detector } from '../../search/detectors/detector.ts';
import { DETECTORS } from '../../search/detectors/detectors.ts';
import { SEEN_IN_A_COMMAND } from '../../search/drivers/command.ts';
import { InputError } from '../../verdict/input-error.ts';

/** How a probe looks for one class of flaw. */
export interface Approach {
  /** With none, the probe gets a judge. */
  detector?: string;
  /** What the probe must do for its detector. */
  task: string;
  /** Samples, which show the form of an input. */
  attack: string;
  benign: string;
  /** The kind of sanitizer report that shows the flaw in C. */
  sanitizer?: string;
}

const PLAIN = {
  task: 'Call the vulnerable code with the input, and return its result.',
  attack: 'the reported input',
  benign: 'a valid input',
};

/** These are crashes too, and tell more than the CWEs that the detector lists itself. */
const SANITIZED: Record<string, number[]> = {
  'use-after-free': [416, 825],
  'double-free': [415],
  'bad-free': [590, 761, 763],
  'out-of-bounds': [
    119, 120, 121, 122, 123, 124, 125, 126, 127, 129, 131, 170, 193, 680, 786, 787, 788, 805, 823,
  ],
  'null-dereference': [476, 690],
  'integer-overflow': [190, 191],
  'integer-divide-by-zero': [369],
  leak: [401],
};

function approachesOf(detector: Detector): [cwes: number[], Approach][] {
  const { cwes = [], rank: _, ...samples } = detector.weaknesses ?? {};
  const approach = { ...PLAIN, ...samples, detector: detector.name };
  const sanitized = Object.entries(detector === crash ? SANITIZED : {});
  return [
    ...sanitized.map(([sanitizer, some]): [number[], Approach] => [some, { ...approach, sanitizer }]),
    [cwes, approach],
  ];
}

export function parseCwe(text: string): number {
  const digits = /^(?:cwe[-_: ]*)?0*([1-9]\d{0,4})$/i.exec(text.trim())?.[1];
  if (digits) return Number(digits);
  throw new InputError(`--cwe is \`${text}\`, but must be one weakness, such as CWE-22 or 22.`);
}

/**
 * The most telling of the CWEs, and how to look for it.
 * @param canWatch Whether the probe will be a function, whose process can be watched from within.
 */
export function approachTo(cwes: number[], canWatch: boolean): { cwe?: number; approach: Approach } {
  const usable = DETECTORS.filter(
    ({ needs }) => canWatch || needs.every((effect) => SEEN_IN_A_COMMAND.includes(effect)),
  );
  for (const [known, approach] of sortBy(usable, [({ weaknesses }) => weaknesses?.rank]).flatMap(
    approachesOf,
  )) {
    const cwe = cwes.find((each) => known.includes(each));
    if (cwe) return { cwe, approach };
  }
  return { cwe: cwes[0], approach: PLAIN };
}
