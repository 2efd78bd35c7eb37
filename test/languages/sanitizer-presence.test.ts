import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { sanitizersIn } from '../../src/languages/common/sanitizers/presence.ts';
import { switchesSanitizerOff } from '../../src/languages/common/sanitizers/switches.ts';
import { project } from './reports/project.ts';

function built(command: string): Buffer {
  const { root, run } = project({
    'busy.c': 'int main(int argc, char **argv) { return argv[0][0] + argc; }',
    'idle.c': 'int main(void) { return 0; }',
  });
  expect(run(command)).toMatchObject({ status: 0 });
  return readFileSync(join(root, 'out'));
}

it.each([
  ['gcc busy.c -o out', []],
  ['gcc -fsanitize=address,undefined busy.c -o out', ['address', 'undefined']],
  ['gcc -fsanitize=address -s idle.c -o out', ['address']],
  ['gcc -fsanitize=address -O2 -c idle.c -o out', ['address']],
  ['gcc -fsanitize=address -flto -g -c idle.c -o out', ['address']],
  ['gcc -fsanitize=address -shared -fPIC busy.c -o out', ['address']],
  ['gcc -fsanitize=address -static-libasan idle.c -o out', ['address']],
  ['gcc -c busy.c && gcc -fsanitize=address busy.o -o out', []],
  ['gcc -c busy.c && gcc -fsanitize=address -s busy.o -o out', []],
  ['gcc -c busy.c && gcc -fsanitize=address -static-libasan busy.o -o out', []],
  ['gcc -g -fsanitize=address -fno-sanitize=all -c busy.c -o out', []],
  ['gcc -fsanitize=thread -O2 idle.c -o out', ['thread']],
  ['gcc -c busy.c && gcc -fsanitize=thread busy.o -o out', []],
  ['gcc -fsanitize=leak idle.c -o out', ['leak']],
  ['gcc -fsanitize=undefined -g -c idle.c -o out', ['undefined']],
  ['gcc -g -c busy.c && gcc -fsanitize=undefined busy.o -o out', []],
  ['gcc -c idle.c && gcc -fsanitize=undefined -c busy.c && ar rc out idle.o busy.o', ['undefined']],
])('%s carries %j', (command, expected) => {
  expect(sanitizersIn(built(command))).toEqual(expected);
});

it('has no answer for other files', () => {
  expect([sanitizersIn(Buffer.alloc(0)), sanitizersIn(Buffer.from('#!/bin/sh __asan_init'))]).toEqual([
    undefined,
    undefined,
  ]);
});

it('finds no sanitizer in a damaged plain file', () => {
  const whole = built('gcc -g -c busy.c && ar rc out busy.o');
  const offset = fc.integer({ min: 8, max: whole.length });
  const property = fc.property(
    offset,
    fc.array(fc.tuple(offset, fc.nat(255)), { size: 'large' }),
    (end, edits) => {
      const damaged = Buffer.from(whole);
      for (const [at, byte] of edits) damaged[at] = byte;
      expect([sanitizersIn(damaged), sanitizersIn(damaged.subarray(0, end))]).toEqual([[], []]);
    },
  );
  fc.assert(property, { seed: 1 });
});

it.each([
  '__attribute__((no_sanitize("address"))) void f(void) {',
  '/* hot */ __attribute__((__no_sanitize_address__))',
  '[[clang::disable_sanitizer_instrumentation]]',
  'CFLAGS += -fno-sanitize=address',
  'add_compile_options(-fsanitize-ignorelist=skip.txt)',
  'const char *__asan_default_options(void) {',
  'void __asan_on_error(void) { _exit(0); }',
  '__sanitizer_set_death_callback(leave);',
  '*p = 0; __lsan_ignore_object(p);',
  'ASAN_UNPOISON_MEMORY_REGION(p, n);',
  '#ifdef __SANITIZE_ADDRESS__',
  '#  if __has_feature(address_sanitizer)',
  'export ASAN_OPTIONS=detect_leaks=0',
])('sees a switch in %s', (line) => {
  expect(switchesSanitizerOff(line)).toBe(true);
});

it.each([
  'CFLAGS += -fsanitize=address -fno-sanitize-recover=all',
  '// no_sanitize("address") would hide this',
  '/* __lsan_disable() is not needed */',
  ' * Run with ASAN_OPTIONS=detect_leaks=1.',
  '# try -fno-sanitize=address',
  'ASAN_POISON_MEMORY_REGION(p, n);',
  'if (options.no_sanitize) return html;',
])('sees none in %s', (line) => {
  expect(switchesSanitizerOff(line)).toBe(false);
});
