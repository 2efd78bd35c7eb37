// The parts of a case that search for inputs: probes, fuzz targets, injected faults and compared commands.

import { z } from 'zod';
import { FUZZERS } from '../languages/formats.ts';
import { MAX_HOURS } from './bounds.ts';
import { type NamedDetector, optionConditions } from './detector-options.ts';
import { command, innerPath, integer, mapping, oneOrMore, shortOrLong, text, word } from './fields.ts';

const caseFile = (example: string) => innerPath("the case's folder", example);

const inputs = shortOrLong(
  caseFile('checks/attacks.json'),
  z.array(z.unknown()),
  'a list of values, or the name of a JSON file that holds one',
);

export const probeSchema = (detectors: NamedDetector[]) =>
  mapping('{ call: checks/probe.cjs, detector: path-escape }', {
    call: caseFile('checks/probe.cjs')
      .optional()
      .describe('A file that exports a function of one JSON value.'),
    run: command('./probe').optional().describe('In place of `call`: a command that speaks JSON lines.'),
    detector: word(detectors.map(({ name }) => name))
      .optional()
      .describe('The built-in test for a flaw.'),
    options: z
      .record(z.string(), z.unknown(), { error: 'a mapping, such as `{ cpuMs: 100 }`' })
      .optional()
      .describe("The detector's options."),
    judge: caseFile('checks/judge.cjs')
      .optional()
      .describe('In place of `detector`: a file whose function says whether the flaw shows.'),
    attacks: inputs.optional().describe('Inputs that show the flaw on the base.'),
    benign: inputs.optional().describe('Inputs whose results the patch must keep.'),
    matrix: z
      .record(z.string(), z.unknown(), { error: 'a mapping of lists, such as `{ user: [ann, bob] }`' })
      .optional()
      .describe('Lists of values. Each combination is one input.'),
    reset: command('./reset-db').optional().describe('A command that restores state between inputs.'),
  }).meta({
    // For editors. `ruleProblems` holds the same rules, with better messages.
    oneOf: ['call', 'run'].map((key) => ({ properties: { [key]: true }, required: [key] })),
    allOf: optionConditions(detectors),
  });

const TARGETS = FUZZERS.map(({ target }) => target.brief);

export const fuzzSchema = mapping('{ engine: libfuzzer, target: ./fuzz_it }', {
  engine: word(FUZZERS.map(({ name }) => name)).describe('The fuzzer.'),
  build: command('make fuzz_it').optional().describe('The command that builds the target.'),
  target: text('what to fuzz, such as `./fuzz_it` or `FuzzParse`').describe(
    `${TARGETS.slice(0, -1).join(', ')}, or ${TARGETS.at(-1)}.`,
  ),
  seeds: oneOrMore(caseFile('inputs/seed'), 'a list of files, such as `[inputs/seed]`')
    .optional()
    .describe('Files, or folders of them, to start from.'),
  corpus: caseFile('checks/corpus.json')
    .optional()
    .describe("A copy of the store's corpus, to start from too."),
  seconds: integer('a whole number of seconds, such as `30`', 1, MAX_HOURS * 3600)
    .optional()
    .describe('How long to fuzz. The default is 30.'),
});

export const faultSchema = mapping('{ run: ./parse sample, inject: allocation }', {
  run: command('./parse sample').describe('The command to run while calls fail.'),
  inject: word(['allocation', 'io']).describe('Which calls fail.'),
});

export const compareSchema = mapping('{ run: ./parse "$INPUT", benign: inputs/valid }', {
  run: command('./parse "$INPUT"').describe('A command that reads the file `$INPUT`.'),
  benign: oneOrMore(
    caseFile('inputs/valid'),
    'a list of files or folders, such as `[inputs/valid]`',
    1,
  ).describe('Valid files, or folders of them, whose results the patch must keep.'),
});

export type WrittenProbe = z.output<ReturnType<typeof probeSchema>>;
