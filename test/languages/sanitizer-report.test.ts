import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { type Crash, topFrames } from '../../src/languages/common/crash.ts';
import { sanitizerFailure } from '../../src/languages/common/sanitizers/failure.ts';
import { sanitizerEnvironment } from '../../src/languages/common/sanitizers/options.ts';
import {
  readSanitizerReports as read,
  sanitizerStarted,
} from '../../src/languages/common/sanitizers/report.ts';
import { matchesType } from '../../src/languages/crash-kinds.ts';
import { project } from './reports/project.ts';

const readSanitizerReports = (output: string) =>
  read(output).map((crash) => ({
    tool: crash.tool,
    type: crash.type,
    frames: topFrames(crash),
    excerpt: crash.excerpt,
  }));

const FLAWS = `
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
void leave(int signal) { _exit(0); }
void fill(char *p, int n) { memset(p, 0, n); }
int add(int a, int b) { return a + b; }
void poke(long address) { *(volatile int *)address = 1; }
void lose(void) { for (int i = 0; i < 9; i++) fill(malloc(8), 8); }
int main(int argc, char **argv) {
  char *heap = malloc(4), stack[4];
  signal(SIGSEGV, leave);
  switch (argv[1][0]) {
    case 'h': fill(heap, 9); break;
    case 's': fill(stack, 9); break;
    case 'f': free(heap); fill(heap, 1); break;
    case 'd': free(heap); break;
    case 'p': poke(16); break;
    case 'l': lose(); break;
    case 'i': add(2147483647, argc); break;
  }
  free(heap);
  return 0;
}`;

function build(flags: string) {
  const { root, run } = project({ 'flaws.c': FLAWS });
  expect(run(`gcc -g -w ${flags} flaws.c -o flaws`).status).toBe(0);
  let runs = 0;
  return (command: string, existing: Record<string, string> = {}, logged = true) => {
    const prefix = `log: ${runs++}`;
    const variables = sanitizerEnvironment(existing, logged ? join(root, prefix) : undefined);
    const { status, stdout, stderr } = run(command, { ...existing, ...variables });
    const logs = readdirSync(root).filter((name) => name.startsWith(`${prefix}.`));
    const output = stdout + stderr + logs.map((name) => readFileSync(join(root, name), 'utf8')).join('');
    return { status, output, reports: readSanitizerReports(output) };
  };
}

describe.each(['address', 'address,undefined'])('gcc -fsanitize=%s', (sanitizers) => {
  it('reports each memory error with stderr muted', () => {
    const run = build(`-fsanitize=${sanitizers}`);
    for (const [flaw, tool, type, frames] of [
      ['h', 'address', 'heap-buffer-overflow', ['fill', 'main']],
      ['s', 'address', 'stack-buffer-overflow', ['fill', 'main']],
      ['f', 'address', 'heap-use-after-free', ['fill', 'main']],
      ['d', 'address', 'double-free', ['main']],
      ['p', 'address', 'SEGV', ['poke', 'main']],
      ['l', 'leak', 'memory-leak', ['lose', 'main']],
    ]) {
      const { reports, output } = run(`./flaws ${flaw} 2>/dev/null`);
      expect(reports).toEqual([{ tool, type, frames, excerpt: expect.stringContaining('SUMMARY') }]);
      expect(reports[0]?.excerpt.split('\n').length).toBeLessThanOrEqual(12);
      expect(sanitizerFailure(output)).toBeUndefined();
    }
  });

  it('announces itself in a clean run, and lets the case have its way', () => {
    const run = build(`-fsanitize=${sanitizers}`);
    const { status, output, reports } = run('./flaws none');
    expect([status, reports, sanitizerStarted(output), sanitizerFailure(output)]).toEqual([
      0,
      [],
      true,
      undefined,
    ]);
    expect(run('./flaws l', { ASAN_OPTIONS: 'detect_leaks=0' }).reports).toEqual([]);
    expect(run('./flaws p', { ASAN_OPTIONS: 'handle_segv=0' }).status).toBe(0);
  });
});

it.each(['undefined', 'address,undefined'])(
  'reports undefined behavior, and goes on, with -fsanitize=%s',
  (sanitizers) => {
    const run = build(`-fsanitize=${sanitizers}`);
    const overflow = { tool: 'undefined', type: 'signed-integer-overflow' };
    for (const logged of [true, false]) {
      expect(run('./flaws i', {}, logged)).toMatchObject({
        status: 0,
        reports: [{ ...overflow, frames: ['add', 'main'] }],
      });
    }
    expect(run('./flaws i 2>/dev/null').reports).toMatchObject([overflow]);
  },
);

it('changes nothing for a program with no sanitizer', () => {
  const { status, output } = build('')('./flaws none');
  expect([status, output, sanitizerStarted(output)]).toEqual([0, '', false]);
});

it('tells a sanitizer that could not start from a crash', () => {
  const run = build('-fsanitize=address');
  for (const command of ['ulimit -v 500000; ./flaws h', 'LD_PRELOAD=libm.so.6 ./flaws h']) {
    const { output, reports } = run(command);
    expect([reports, sanitizerFailure(output)]).toEqual([[], expect.stringMatching(/ASan|AddressSanitizer/)]);
  }
  expect(sanitizerFailure('AddressSanitizer:DEADLYSIGNAL\n'.repeat(99))).toContain('DEADLYSIGNAL');
  expect(sanitizerFailure('==1==LeakSanitizer has encountered a fatal error.')).toContain('fatal');
});

it('finds the same report, or none, in any prefix past its first line', () => {
  const { output } = build('-fsanitize=address')('./flaws d');
  const from = output.indexOf('\n', output.indexOf('ERROR'));
  const property = fc.property(fc.integer({ min: from, max: output.length }), (end) => {
    expect(readSanitizerReports(output.slice(0, output.lastIndexOf('\n', end)))).toMatchObject([
      { type: 'double-free' },
    ]);
  });
  fc.assert(property, { seed: 1 });
});

it('reads thread and memory reports, C++ names and frames without symbols', () => {
  const reports = readSanitizerReports(`WARNING: ThreadSanitizer: data race (pid=7)
  Write of size 4 at 0x55 by thread T1:
    #0 bump /src/a.c:3 (a+0x12)
    #1 <null> <null> (libtsan.so.2+0x3)

SUMMARY: ThreadSanitizer: data race /src/a.c:3 in bump
==8==WARNING: MemorySanitizer: use-of-uninitialized-value
    #0 0x55 in ns::Box<int, 2>::get(int) const /src/a.cc:4:2
    #1 0x56 in parse.part.0 /src/a.cc:9
    #2 0x57  (/src/a+0x1f) (BuildId: ab)
`);
  expect(reports).toMatchObject([
    { tool: 'thread', type: 'data-race', frames: ['bump'] },
    {
      tool: 'memory',
      type: 'use-of-uninitialized-value',
      frames: ['ns::Box<int, 2>::get', 'parse', 'a+0x1f'],
    },
  ]);
});

it('takes no report from a warning or from another language', () => {
  const output = `==1==WARNING: AddressSanitizer failed to allocate 0xffff bytes
panic: runtime error: index out of range`;
  expect([readSanitizerReports(output), sanitizerFailure(output)]).toEqual([[], undefined]);
});

it('keeps its bounds on garbage', () => {
  const words = ['\n', ' ', '#0 ', '(', 'ERROR: ', 'SUMMARY: ', 'AddressSanitizer: ', ':1: runtime error: '];
  const property = fc.property(
    fc.array(fc.oneof(fc.constantFrom(...words), fc.string()), { size: 'medium' }),
    (pieces) => {
      const reports = readSanitizerReports(`ERROR: AddressSanitizer: x\n${pieces.join('')}`);
      expect(reports.length).toBeGreaterThan(0);
      expect(
        reports.every(({ frames, excerpt }) => frames.length <= 3 && excerpt.split('\n').length <= 12),
      ).toBe(true);
    },
  );
  fc.assert(property, { seed: 1 });
});

it.each<[Crash['tool'], string, string[], string[]]>([
  [
    'address',
    'heap-use-after-free',
    ['Use After Free', 'HEAP_USE_AFTER_FREE', 'asan', 'AddressSanitizer'],
    ['', 'free', 'ubsan'],
  ],
  [
    'address',
    'stack-buffer-overflow',
    ['buffer-overflow', 'address'],
    ['stack-overflow', 'heap-buffer-overflow'],
  ],
  ['address', 'SEGV', ['segv', 'null-dereference'], ['leak']],
  ['leak', 'memory-leak', ['leak', 'LeakSanitizer'], ['memory', 'address']],
  [
    'undefined',
    'signed-integer-overflow',
    ['undefined', 'ubsan', 'undefined-behavior', 'integer overflow'],
    ['buffer-overflow'],
  ],
])('matches %s %s as users type it', (tool, type, same, different) => {
  expect([...same, ...different].filter((wanted) => matchesType({ tool, type }, wanted))).toEqual(same);
});
