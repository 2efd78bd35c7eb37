import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { placesIn } from '../../src/evidence/crashes/places.ts';
import { type CrashRuling, type OnBase, ruleOnCrash } from '../../src/evidence/crashes/ruling.ts';
import { isUnrelated } from '../../src/gates/flaws/wanted-crashes.ts';
import type { Crash } from '../../src/languages/common/crash.ts';
import { readCrashes } from '../../src/languages/read-crashes.ts';
import { hunksBetween } from '../../src/patch/hunks.ts';

/** Rules on a crash of a project with one file. */
function ruler(path: string, before: string[], after: string[], reported: Crash[]) {
  const changed = [{ path, before, after, hunks: hunksBetween(before, after) }];
  const setting = { places: placesIn([path], changed, () => []), changed, reported };
  return (crash: Crash, crashes: Crash[], more: Partial<OnBase> = {}): Promise<CrashRuling> =>
    ruleOnCrash(setting, crash, { crashes, elsewhere: [], ...more });
}

function read(output: string): Crash {
  const { reports, traces } = readCrashes(output);
  expect([...reports, ...traces]).toHaveLength(1);
  return [...reports, ...traces][0] as Crash;
}

type Frames = [name: string, line: number][];

/** Each language's words for an index out of range, or for an overflow of the stack. */
const TRACES: Record<string, (frames: Frames, isDeep: boolean) => string> = {
  'lib.c': (frames, isDeep) =>
    `==1==ERROR: AddressSanitizer: ${isDeep ? 'stack-overflow' : 'heap-buffer-overflow'} on address 0x1\n${frames.map(([name, line], at) => `    #${at} 0x1 in ${name} /sandbox/tree/lib.c:${line}\n`).join('')}`,
  'lib.go': (frames, isDeep) =>
    `${isDeep ? 'fatal error: stack overflow' : 'panic: runtime error: index out of range [9] with length 2'}\n\ngoroutine 1 [running]:\n${frames.map(([name, line]) => `lib.${name}(0x1)\n\t/sandbox/tree/lib.go:${line} +0x1d\n`).join('')}`,
  'lib.rs': (frames) =>
    `thread 'main' panicked at lib.rs:${frames[0]?.[1]}:5:\nindex out of bounds: the len is 2 but the index is 9\nstack backtrace:\n${frames.map(([name, line], at) => `   ${at}: lib::${name}\n             at ./lib.rs:${line}:5\n`).join('')}`,
  'Lib.java': (frames, isDeep) =>
    `Exception in thread "main" java.lang.${isDeep ? 'StackOverflowError' : 'ArrayIndexOutOfBoundsException: 9'}\n${frames.map(([name, line]) => `\tat Lib.${name}(Lib.java:${line})\n`).join('')}`,
  'lib.py': (frames, isDeep) =>
    `Traceback (most recent call last):\n${frames
      .toReversed()
      .map(([name, line]) => `  File "/sandbox/tree/lib.py", line ${line}, in ${name}\n    code\n`)
      .join('')}${isDeep ? 'RecursionError: too deep' : 'IndexError: list index out of range'}\n`,
};

const SOURCE = [
  'pick',
  'items[at]',
  'items[at + 1]',
  'colors[shade]',
  'lookUp',
  'table[slot]',
  'main',
  'one',
  'two',
];
const PATCHED = ['guard', ...SOURCE, 'extra[at]'];

describe.each(Object.entries(TRACES))('a crash in %s', (path, trace) => {
  const onBase = (name: string, line: number, caller = 8): Crash =>
    read(
      trace(
        [
          [name, line],
          ['main', caller],
        ],
        false,
      ),
    );
  const onPatched = (name: string, line: number, caller = 8): Crash => onBase(name, line + 1, caller + 1);
  const reported = onBase('pick', 2);
  const rule = ruler(path, SOURCE, PATCHED, [reported]);

  test('is the reported flaw at its line from any caller, and on the same memory in its function', async () => {
    expect(await rule(onPatched('pick', 2, 9), [onBase('pick', 2, 9)])).toBe('reported');
    expect(await rule(onPatched('pick', 3), [onBase('pick', 3)])).toBe('reported');
  });

  test('is old where the base gives it for the same input, in another function or on other memory', async () => {
    expect(await rule(onPatched('lookUp', 6), [onBase('lookUp', 6)])).toBe('old');
    expect(await rule(onPatched('pick', 4), [onBase('pick', 4)])).toBe('old');
  });

  test('is new where the base survives the input, whatever it gives for others', async () => {
    expect(await rule(onPatched('lookUp', 6), [], { elsewhere: [onBase('lookUp', 6)] })).toBe('new');
  });

  test('is not blamed on the patch for lying behind the reported one, unless the patch wrote it', async () => {
    const elsewhere = [onBase('lookUp', 6)];
    expect(await rule(onPatched('lookUp', 6), [reported], { elsewhere })).toBe('old-behind');
    expect(await rule(onPatched('lookUp', 6), [reported])).toBe('unknown');
    expect(await rule(onPatched('helper', 10), [reported], { elsewhere })).toBe('reported');
  });

  test('may have moved, if its report names no memory', () => {
    const { onBase: place } = placesIn([path], [], () => SOURCE);
    expect(isUnrelated(place(reported), place(onBase('lookUp', 6)))).toBe(false);
  });

  // Rust prints no frames when its stack overflows.
  if (path !== 'lib.rs')
    test('shares a recursion by the functions that repeat, whichever is on top', async () => {
      const deep = (top: string, ...cycle: Frames): Crash =>
        read(trace([[top, 1], ...cycle, ...cycle, ...cycle], true));
      const ruleDeep = ruler(path, SOURCE, SOURCE, [deep('skip', ['value', 2], ['array', 3])]);
      const [sibling, unrelated] = [deep('peek', ['value', 2], ['object', 4]), deep('skip', ['print', 6])];
      expect(await ruleDeep(sibling, [sibling])).toBe('reported');
      expect(await ruleDeep(unrelated, [unrelated])).toBe('old');
      const { onBase: place } = placesIn([path], [], () => SOURCE);
      const first = place(deep('skip', ['value', 2], ['array', 3]));
      expect([sibling, unrelated].map((other) => isUnrelated(first, place(other)))).toEqual([false, true]);
    });
});

test('two variables on one stack are not the same memory', async () => {
  const overrun = (line: number, variable: string): Crash =>
    read(`==1==ERROR: AddressSanitizer: stack-buffer-overflow on address 0x1
    #0 0x1 in parse lib.c:${line}

Address 0x1 is located in stack of thread T0 at offset 48 in frame
    #0 0x1 in parse lib.c:1

  This frame has 2 object(s):
    [32, 48) '${variable}' (line 2) <== Memory access at offset 48 overflows this variable
`);
  const rule = ruler('lib.c', SOURCE, SOURCE, [overrun(2, 'name')]);
  expect(await rule(overrun(3, 'name'), [overrun(3, 'name')])).toBe('reported');
  expect(await rule(overrun(3, 'tag'), [overrun(3, 'tag')])).toBe('old');
});

test('what leaks along with the reported memory is the reported flaw too', async () => {
  const leak = (direct: string, indirect = ''): Crash =>
    read(`==1==ERROR: LeakSanitizer: detected memory leaks

Direct leak of 8 byte(s) in 1 object(s) allocated from:
    #0 0x1 in ${direct}

${indirect && `Indirect leak of 8 byte(s) in 1 object(s) allocated from:\n    #0 0x1 in ${indirect}\n`}`);
  const rule = ruler('lib.c', SOURCE, SOURCE, [leak('push lib.c:2', 'value lib.c:4')]);
  expect(await rule(leak('value lib.c:4'), [leak('value lib.c:4')])).toBe('reported');
  expect(await rule(leak('value lib.c:6'), [leak('value lib.c:6')])).toBe('old');
});

const HOLDER = [
  'void load() {',
  ' p = malloc(1);',
  ' if (bad) goto out;',
  ' free(p);',
  '}',
  'int parse() {',
  ' copy;',
  '}',
];

test.each([
  [' copy;', ' if (big) return 1;', 'unknown'],
  [' if (bad) goto out;', ' if (bad || big) goto out;', 'new'],
  [' free(p);', ' done;', 'new'],
])('behind the reported crash, a leak after %j becomes %j is %s', async (old, line, expected) => {
  const died = read(TRACES['lib.c']?.([['parse', 7]], false) ?? '');
  const leak: Crash = {
    tool: 'leak',
    type: 'memory-leak',
    stack: [{ name: 'load', file: 'lib.c', line: 2 }],
    excerpt: '',
  };
  const rule = ruler('lib.c', HOLDER, HOLDER.with(HOLDER.indexOf(old), line), [died]);
  expect(await rule(leak, [died])).toBe(expected);
});

test.each([
  ['table[at]', 'panics-instead'],
  ['table[..7][at]', 'new'],
  ['table[at + 1]', 'new'],
  ['let at = at * 2; table[at]', 'new'],
])('where the base gives no report, a Rust panic at %s is %s', async (code, expected) => {
  const rule = ruler('lib.rs', ['fn pick', 'unsafe { *table.as_ptr().add(at) }'], ['fn pick', code], []);
  expect(await rule(read(TRACES['lib.rs']?.([['pick', 2]], false) ?? ''), [])).toBe(expected);
});

test('"the base does so too" needs the same crash for the same input, and other inputs excuse only where the base died', async () => {
  const line = fc.integer({ min: 1, max: SOURCE.length });
  const crash = fc.record({ type: fc.constantFrom('SEGV', 'FPE'), line }).map(
    ({ type, line }): Crash => ({
      tool: 'address',
      type,
      stack: [{ name: `f${line}`, file: 'lib.c', line }],
      excerpt: '',
    }),
  );
  const property = fc.asyncProperty(
    crash,
    fc.array(crash, { maxLength: 1 }),
    fc.array(crash),
    async (found, same, elsewhere) => {
      const ruling = await ruler('lib.c', SOURCE, [...SOURCE, 'more'], [])(found, same, { elsewhere });
      expect(ruling === 'old').toBe(JSON.stringify(same) === JSON.stringify([found]));
      if (same.length === 0) expect(ruling).toBe('new');
    },
  );
  await fc.assert(property, { seed: 1, numRuns: 500 });
});
