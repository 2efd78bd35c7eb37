// Rust answers an overflow of the stack with one line and `abort`, whatever RUST_BACKTRACE says.
import { shellWord } from '../common/shell.ts';

const LIBRARY = '/tmp/.overflow-frames.so';

/** Rust calls `abort` on the stack for signals, which is too small to unwind on. The thread may hold malloc's lock. */
const SOURCE = `#define _GNU_SOURCE
#include <execinfo.h>
#include <link.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { FRAMES = 64, ROOM = 1 << 18 };

__attribute__((constructor)) static void load_unwinder(void) {
  void *frame;
  backtrace(&frame, 1);
}

int sigaltstack(const stack_t *given, stack_t *old) {
  stack_t larger = { .ss_size = ROOM, .ss_sp = MAP_FAILED };
  if (given && !given->ss_flags)
    larger.ss_sp = mmap(0, ROOM, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  return syscall(SYS_sigaltstack, larger.ss_sp == MAP_FAILED ? given : &larger, old);
}

void abort(void) {
  void *frames[FRAMES];
  char command[64 + 20 * FRAMES];
  int count = backtrace(frames, FRAMES);
  int at = sprintf(command, "addr2line -Cfip -e /proc/%d/exe >&2", getpid());
  for (int each = 0; each < count; each++)
    at += sprintf(command + at, " %lx", (unsigned long)frames[each] - _r_debug.r_map->l_addr - 1);
  if (count > 0) system(command);
  signal(SIGABRT, SIG_DFL);
  raise(SIGABRT);
  _exit(128 + SIGABRT);
}`;

/** Rust links with `cc`, and `addr2line` comes with the linker. Where either is missing, the command runs as it is. */
export const withOverflowFrames = (command: string): string =>
  `printf %s ${shellWord(SOURCE)} | cc -shared -fPIC -x c -o ${LIBRARY} - 2>/dev/null &&
  export LD_PRELOAD="\${LD_PRELOAD:+$LD_PRELOAD:}${LIBRARY}"
${command}`;
