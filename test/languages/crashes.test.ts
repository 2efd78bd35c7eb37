import fc from 'fast-check';
import { expect, test } from 'vitest';
import { topFrames } from '../../src/languages/common/crash.ts';
import { sanitizerFailure } from '../../src/languages/common/sanitizers/failure.ts';
import { switchesSanitizerOff } from '../../src/languages/common/sanitizers/switches.ts';
import { matchesType } from '../../src/languages/crash-kinds.ts';
import { readCrashes } from '../../src/languages/read-crashes.ts';
import { longTest } from '../support/long.ts';
import { project } from './reports/project.ts';

/** Builds a program with its real toolchain. The result reads what one run of it prints. */
function built(files: Record<string, string>, build: string) {
  const { run } = project(files);
  const { status, stderr } = run(build);
  expect(status, stderr).toBe(0);
  return (command: string) => {
    const { stdout, stderr: errors } = run(command);
    const { reports, traces } = readCrashes(stdout + errors);
    return [...reports, ...traces].map((crash) =>
      [crash.type, crash.meaning, ...topFrames(crash)].filter(Boolean).join(' '),
    );
  };
}

const GO = `package main

import "os"

type box struct{ size int }

func (b *box) read() int { return b.size }
func at(list []int, index int) int { return list[index] }
func bump(b *box, done chan bool) { b.size++; done <- true }

func main() {
	switch os.Args[1] {
	case "index":
		at(nil, 3)
	case "nil":
		println((*box)(nil).read())
	case "own":
		panic("bad input")
	case "race":
		b, done := &box{}, make(chan bool, 2)
		go bump(b, done)
		go bump(b, done)
		<-done
		<-done
	default:
		println("panic: only a word")
	}
}
`;

longTest('Go, with its race detector', () => {
  const run = built({ 'main.go': GO }, 'go build -race -gcflags=-l -o program main.go');
  expect(run('./program race')[0]).toMatch(/^data-race main\.bump/);
});

test('Go', () => {
  const run = built({ 'main.go': GO }, 'go build -gcflags=-l -o program main.go');
  expect(run('./program index')).toEqual(['index-out-of-range main.at main.main']);
  expect(run('./program nil')).toEqual(['nil-dereference main.(*box).read main.main']);
  expect(run('./program own')).toEqual(['panic main.main']);
  expect(run('./program word')).toEqual([]);
});

const RUST = `fn at(list: &[u8], index: usize) -> u8 { list[index] }
fn add(a: u8) -> u8 { a + 255 }
fn first(list: &[u8]) -> u8 { *list.first().unwrap() }
fn main() {
    match std::env::args().nth(1).unwrap().as_str() {
        "index" => at(&[], 3),
        "add" => add(1),
        _ => first(&[]),
    };
}
`;

test('Rust, with a backtrace and without', () => {
  const run = built({ 'program.rs': RUST }, 'rustc -g program.rs');
  expect(run('RUST_BACKTRACE=1 ./program index')).toEqual(['index-out-of-range program::at program::main']);
  expect(run('RUST_BACKTRACE=full ./program add')).toEqual(['integer-overflow program::add program::main']);
  expect(run('./program unwrap')).toEqual([expect.stringMatching(/^unwrap\S* program\.rs/)]);
});

const JAVA = `public class Main {
  static char at(String text) { return text.charAt(9); }
  static int deep(int n) { return deep(n + 1) + 1; }
  public static void main(String[] arguments) throws Exception {
    if (arguments[0].equals("index")) at("");
    if (arguments[0].equals("deep")) deep(0);
    if (arguments[0].equals("future")) java.util.concurrent.CompletableFuture.supplyAsync(() -> at("")).get();
    try { at(""); } catch (RuntimeException cause) { throw new IllegalArgumentException("bad", cause); }
  }
}
`;

test('Java', () => {
  const run = built({ 'Main.java': JAVA }, 'javac Main.java');
  expect(run('java Main index')).toEqual(['java.lang.StringIndexOutOfBoundsException Main.at Main.main']);
  expect(run('java Main deep')).toEqual(['java.lang.StackOverflowError Main.deep Main.deep Main.deep']);
  expect(run('java Main future')[0]).toMatch(/^java.lang.StringIndexOutOfBoundsException Main.at /);
  expect(run('java Main wrapped')).toEqual(['java.lang.IllegalArgumentException refusal Main.main']);
});

const PYTHON = `import json, sys
def at(items): return items[3]
def wrapped():
    try: at([])
    except IndexError as error:
        raise ValueError("bad") from error
def absent():
    import absent_module
{"index": lambda: at([]), "wrapped": wrapped, "absent": absent, "json": lambda: json.loads("{")}[sys.argv[1]]()
`;

test('Python', () => {
  const run = built({ 'main.py': PYTHON }, 'true');
  expect(run('python3 main.py index')).toEqual(['IndexError at <lambda> <module>']);
  expect(run('python3 main.py wrapped')).toEqual(['ValueError refusal wrapped <module>']);
  expect(run('python3 main.py absent')).toEqual(['ModuleNotFoundError unloaded absent <module>']);
  expect(run('python3 main.py json')).toEqual(['json.decoder.JSONDecodeError refusal <lambda> <module>']);
});

const C = `#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>
int shared;
void *bump(void *none) { shared++; usleep(50000); return none; }
int decide(int *value) { return *value ? puts("a") : 0; }
int main(int count, char **arguments) {
  pthread_t threads[2];
  if (count > 1) return decide(malloc(4));
  for (int i = 0; i < 2; i++) pthread_create(&threads[i], 0, bump, 0);
  for (int i = 0; i < 2; i++) pthread_join(threads[i], 0);
}
`;

test("clang's thread and memory sanitizers", () => {
  const build =
    'for tool in thread memory; do clang -g -w -include stdio.h -fsanitize=$tool flaws.c -o $tool || exit; done';
  const run = built({ 'flaws.c': C }, build);
  // These runtimes need the address space laid out as they expect.
  expect(run('setarch -R ./thread')).toEqual(['data-race bump']);
  expect(run('setarch -R ./memory read')).toEqual(['use-of-uninitialized-value decide main']);
});

test('a sanitizer that cannot start is no crash', () => {
  const { run } = project({ 'empty.c': 'int main(void) { return 0; }' });
  const { stderr } = run('clang -fsanitize=address empty.c && ulimit -v 1000000 && ./a.out');
  expect(readCrashes(stderr)).toEqual({ reports: [], traces: [] });
  expect(sanitizerFailure(stderr)).toBeDefined();
});

test.each([
  ['go', 'nil-dereference', 'panic', true],
  ['java', 'java.lang.ArrayIndexOutOfBoundsException', 'ArrayIndexOutOfBoundsException', true],
  ['python', 'IndexError', 'out-of-bounds', true],
  ['python', 'RecursionError', 'Stack overflow', true],
  ['python', 'KeyError', 'Error', false],
  ['address', 'SEGV', 'panic', false],
])('a %s %s is a %s: %s', (tool, type, wanted, matches) =>
  expect(matchesType({ tool, type }, wanted)).toBe(matches),
);

test.each([
  ['//go:norace', true],
  ['//go:build !race', true],
  ['#[no_sanitize(address)]', true],
  ['#[cfg(not(fuzzing))]', true],
  ['#ifdef FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION', true],
  ['//go:build linux', false],
  ['// go:norace would be wrong here', false],
  ['#[cfg(feature = "std")]', false],
])('%s switches a check off: %s', (line, isSwitch) => expect(switchesSanitizerOff(line)).toBe(isSwitch));

const TRACES = [
  'panic: runtime error: index out of range [3]\n\ngoroutine 1 [running]:\nmain.at(...)\n\t/p/main.go:7 +0x1d',
  "thread 'main' panicked at src/lib.rs:1:2:\nindex out of bounds: the len is 0",
  'Exception in thread "main" java.lang.NullPointerException\n\tat Main.at(Main.java:2)',
  'Traceback (most recent call last):\n  File "a.py", line 2, in at\n    items[3]\nIndexError: list index',
];

test('a trace reads the same among other output, and with CRLF', () => {
  const noise = fc.array(fc.stringMatching(/^[a-z][a-z ]{0,20}$/), { maxLength: 4 });
  const property = fc.property(
    fc.constantFrom(...TRACES),
    noise,
    noise,
    fc.constantFrom('\n', '\r\n'),
    (trace, before, after, end) => {
      const [{ type, stack }] = readCrashes(trace).traces;
      const text = [...before, ...trace.split('\n'), ...after].join(end);
      expect(readCrashes(text).traces).toMatchObject([{ type, stack }]);
    },
  );
  fc.assert(property, { seed: 1 });
});

test('shuffled lines of traces give bounded crashes, each with a type', () => {
  const lines = fc.array(fc.constantFrom(...TRACES.flatMap((trace) => trace.split('\n'))), { maxLength: 60 });
  const property = fc.property(lines, (some) =>
    readCrashes(some.join('\n')).traces.every(
      ({ type, excerpt }) => type && excerpt.split('\n').length <= 12,
    ),
  );
  fc.assert(property, { seed: 1, numRuns: 300 });
});
