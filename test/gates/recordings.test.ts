import { statSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { WHOLE_RUN } from '../../src/gates/own-tests/run-tests.ts';
import { type RecordedRun, withOrigins } from '../../src/gates/record/origins.ts';
import { MOST_RECORDINGS, parseRecording, readRecordings } from '../../src/gates/record/read-recordings.ts';
import {
  type CallRecording,
  RECORDING_LIMITS,
  type RecordedValue,
  type Recorder,
} from '../../src/languages/common/recording.ts';
import { newFolder, write } from '../support/cases.ts';

const scalar = (value: string): RecordedValue => ({ kind: 'scalar', value });

const calling = (value: RecordedValue, more: object = {}, test?: string): CallRecording => ({
  test,
  steps: [
    {
      action: 'call',
      target: { kind: 'import', module: 'lib', names: [] },
      args: [value],
      reached: [],
      ...more,
    },
  ],
});

const nested = (depth: number): RecordedValue =>
  depth === 0 ? scalar('x') : { kind: 'list', items: [nested(depth - 1)] };

const reread = (recording: unknown) => parseRecording(JSON.stringify(recording));

describe('a line of a report', () => {
  const { value } = fc.letrec<{ value: RecordedValue }>((tie) => ({
    value: fc.oneof(
      { maxDepth: 3 },
      fc.string({ unit: 'binary' }).map(scalar),
      fc.string({ unit: 'binary-ascii' }).map((latin1): RecordedValue => ({ kind: 'bytes', latin1 })),
      fc.array(tie('value'), { maxLength: 3 }).map((items): RecordedValue => ({ kind: 'list', items })),
      fc
        .array(fc.tuple(tie('value'), tie('value')), { maxLength: 3 })
        .map((entries): RecordedValue => ({ kind: 'mapping', entries })),
    ),
  }));

  it('is read as it was written, and not if it was cut', () => {
    const property = fc.property(value, fc.nat(), (each, cut) => {
      const line = JSON.stringify(calling(each, { isAwaited: true }));
      expect(parseRecording(line)).toEqual(JSON.parse(line));
      expect(parseRecording(line.slice(0, cut % line.length))).toBeUndefined();
    });
    fc.assert(property, { seed: 1 });
  });

  it('is refused, with no error, if any JSON stands for a value', () => {
    const property = fc.property(
      fc.jsonValue(),
      (json) => reread(calling(json as RecordedValue)) === undefined,
    );
    fc.assert(property, { seed: 1 });
  });

  it.each<[string, unknown]>([
    ['too deep', calling(nested(RECORDING_LIMITS.depth + 1))],
    ['too long', calling(scalar('x'.repeat(RECORDING_LIMITS.characters + 1)))],
    ['too wide', calling({ kind: 'list', items: Array(RECORDING_LIMITS.items + 1).fill(scalar('')) })],
    ['of too many steps', { steps: Array(RECORDING_LIMITS.steps + 1).fill(calling(scalar('')).steps[0]) }],
    ['of no step', { steps: [] }],
    ['made of its own result', calling({ kind: 'list', items: [{ kind: 'result', step: 0 }] })],
    ["made of a probe's input", calling({ kind: 'input' })],
    ['of bytes that are none', calling({ kind: 'bytes', latin1: '\u0100' })],
  ])('is refused if it is %s', (_name, recording) => expect(reread(recording)).toBeUndefined());

  it('may reach the limit of depth', () =>
    expect(reread(calling(nested(RECORDING_LIMITS.depth)))).toBeDefined());

  it('loses a result that is too deep, and keeps the call', () => {
    const line = JSON.stringify(calling(scalar('x'), { result: 'DEEP' }));
    const [step] = parseRecording(line.replace('"DEEP"', '['.repeat(1e5) + ']'.repeat(1e5)))?.steps ?? [];
    expect(step).toMatchObject({ args: [scalar('x')], result: undefined });
  });
});

describe('reports', () => {
  const lineOf = (text: string) => `${JSON.stringify(calling(scalar(text)))}\n`;
  function read(files: Record<string, string>) {
    const folder = write(newFolder(), files);
    const paths = Object.keys(files).map((name) => join(folder, name));
    return readRecordings(paths.map((hostPath) => ({ hostPath, size: statSync(hostPath).size })));
  }

  it('keep what came before a kill, and count what is no recording', async () => {
    const reports = { a: `${lineOf('one')}noise\n${lineOf('two')}${lineOf('three').slice(0, -9)}`, b: '' };
    expect(await read(reports)).toMatchObject({ recordings: { length: 2 }, refused: 1, isCut: false });
  });

  it('are bounded by count too', async () => {
    const { recordings, isCut } = await read({ a: lineOf('x').repeat(MOST_RECORDINGS), b: lineOf('small') });
    expect([recordings.length, isCut]).toEqual([MOST_RECORDINGS, true]);
    expect(recordings[0]).toEqual(calling(scalar('small')));
  });

  it('share one limit, so that a flood leaves room for the others', async () => {
    const flood = lineOf('x'.repeat(900_000)).repeat(12);
    const { recordings, isCut } = await read({ a: flood, b: flood, c: lineOf('small') });
    expect(isCut).toBe(true);
    expect(JSON.stringify(recordings).length).toBeLessThan(RECORDING_LIMITS.reportBytes);
    expect(recordings).toContainEqual(calling(scalar('small')));
  });
});

describe('origins', () => {
  const at = (line: number, text: string, test?: string) =>
    calling(scalar(text), { at: { file: 'test.js', line } }, test);
  const runOf = (recordings: CallRecording[], isWhole = true): RecordedRun => ({
    recordings: recordings.map((each) => ({ ...each, recorder: {} as Recorder })),
    isWhole,
  });
  function originsWith(isOldWhole: boolean, failedOnBase = ['test.js > parse > refuses']) {
    const own = runOf([
      at(1, 'old'),
      at(1, 'new row'),
      at(2, 'new line'),
      at(3, 'attack', 'parse > refuses'),
    ]);
    const old = runOf([at(1, 'old'), at(9, 'removed')], isOldWhole);
    const clues = {
      written: [{ path: 'test.js', before: 'a\n', after: 'a\nb\nc\n' }],
      failedOnBase,
    };
    return withOrigins({ exploit: runOf([at(1, 'script')]), own, old }, clues).map(
      ({ origin, steps }) => `${(steps[0]?.args[0] as { value: string } | undefined)?.value}: ${origin}`,
    );
  }

  it('put the likeliest attack first, and each call once', () => {
    expect(originsWith(true)).toEqual([
      'script: failed-on-base',
      'attack: failed-on-base',
      'new row: added-lines',
      'new line: added-lines',
      'old: old-test',
      'removed: old-test',
    ]);
  });

  it('take any new call for the attack, where only the run as a whole failed on the base', () => {
    expect(originsWith(true, [WHOLE_RUN])).toEqual([
      'script: failed-on-base',
      'new row: failed-on-base',
      'new line: failed-on-base',
      'attack: failed-on-base',
      'old: old-test',
      'removed: old-test',
    ]);
  });

  it("call nothing new for being absent from a run of the base's tests that was cut short", () => {
    expect(originsWith(false)).toContain('new row: old-test');
  });
});
