import { programStubs } from '../common/program-stubs.ts';
import { type ProjectCommands, type StubWriter, unfilled } from '../common/stubs.ts';

const PROBE = 'checks/probe.c';

const probe = (task: string): string => `#include "json-lines.h"
/* #include "parser.h", and add its source or library to the probe's line of \`build\`. */

/* ${task}
 * The input has \`size\` bytes and then a NUL. Call answer() or refuse(), once. Log to stderr alone. */
static void probe(const char *input, size_t size) {
  (void)input;
  (void)size;
  refuse("${unfilled(PROBE)}");
}

int main(void) { return serve(probe); }
`;

const JSON_LINES = String.raw`/* Speaks patchassay's protocol for string inputs: one line of JSON in, and one line out. */
#ifndef _POSIX_C_SOURCE
#define _POSIX_C_SOURCE 200809L
#endif
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static inline void put_json(const char *text) {
  putchar('"');
  for (; *text; text++) {
    if ((unsigned char)*text < ' ' || *text == '"' || *text == '\\') printf("\\u%04x", *text);
    else putchar(*text);
  }
  putchar('"');
}

static inline void answer(const char *result) {
  put_json(result);
  putchar('\n');
}

static inline void refuse(const char *reason) {
  fputs("{\"error\":", stdout);
  put_json(reason);
  puts("}");
}

static inline unsigned long read_hex(const char *digits) {
  char four[5] = {0};
  memcpy(four, digits, 4);
  return strtoul(four, NULL, 16);
}

static inline char *put_utf8(char *to, unsigned long code) {
  static const unsigned char leads[] = {0, 0xc0, 0xe0, 0xf0};
  int more = (code > 0x7f) + (code > 0x7ff) + (code > 0xffff);
  *to++ = (char)(leads[more] | code >> 6 * more);
  while (more-- > 0) *to++ = (char)(0x80 | (code >> 6 * more & 0x3f));
  return to;
}

/* Decodes a JSON string in place, and returns its size. JSON.stringify wrote it, so pairs are not escaped. */
static inline size_t decode(char *line) {
  static const char names[] = "bfnrt", controls[] = "\b\f\n\r\t";
  char *to = line;
  for (const char *from = line + 1; *from && *from != '"'; from++) {
    if (*from != '\\' || !from[1]) *to++ = *from;
    else if (*++from == 'u' && strnlen(from, 5) == 5) to = put_utf8(to, read_hex(from + 1)), from += 4;
    else *to++ = strchr(names, *from) ? controls[strchr(names, *from) - names] : *from;
  }
  *to = '\0';
  return (size_t)(to - line);
}

static inline int serve(void (*probe)(const char *, size_t)) {
  char *line = NULL;
  for (size_t room = 0; getline(&line, &room, stdin) > 0; fflush(stdout)) {
    if (*line != '"') {
      refuse("not a string");
      continue;
    }
    /* A block of just the right size, so that a sanitizer sees a read past its end. */
    size_t size = decode(line);
    char *input = (char *)malloc(size + 1);
    if (!input) abort();
    probe((const char *)memcpy(input, line, size + 1), size);
    free(input);
  }
  free(line);
  return 0;
}
`;

/** Detected commands have ASan alone, and its leak check off. */
function sanitize({ env, setup, build, test }: ProjectCommands, kind: string): ProjectCommands {
  const flags = `-g -fsanitize=address${/^(integer|null)-/.test(kind) ? ',undefined' : ''}`;
  const sanitized = (command: string): string => command.replaceAll('-g -fsanitize=address', flags);
  const { ASAN_OPTIONS: _, ...withLeakCheck } = env ?? {};
  return {
    env: kind === 'leak' ? withLeakCheck : env,
    setup: setup && sanitized(setup),
    build: build && sanitized(build),
    test: test && { ...test, run: sanitized(test.run) },
  };
}

export const stubs: StubWriter = {
  write: (request) =>
    programStubs(request, {
      probe: { path: PROBE, text: probe(request.task) },
      build: `cc -g -fsanitize=address -I. -Iinclude -Isrc "$CASE_DIR/${PROBE}" -o patchassay-probe`,
      run: './patchassay-probe',
      hint: "Add the project's sources or library to the last command, which builds the probe.",
      support: { path: 'checks/json-lines.h', text: JSON_LINES },
    }),
  sanitize,
};
