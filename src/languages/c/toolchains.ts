import { apt, coverageTest, program, type SelfTest, type Toolchain } from '../common/toolchain.ts';
import { gcov } from './coverage.ts';

export const LIBFUZZER: Toolchain = {
  name: 'libFuzzer',
  cure: apt('clang libclang-rt-dev llvm'),
  complaint: /cannot (find|open) \S*libclang_rt\.fuzzer/,
};

export const toolchains = [
  program('make', apt('make'), {
    programs: /^g?make$/,
    complaint: /a build program corresponding to "Unix M/,
    notFound: [/^g?make(?:\[\d+\])?: ([^\s:]+): (?:No such file or directory|Command not found)$/],
  }),
  program('cc', apt('build-essential'), {
    programs: /^(g?cc|ld|as|ar)$/,
    complaint: /No CMAKE_C_COMPILER could be found|no acceptable C compiler found/,
    notFound: [/^ccache: error: Could not find compiler "(\S+)" in PATH/],
    packageOf: (name) =>
      /^(gcc|g\+\+|clang(\+\+)?)-\d\d?$/.test(name) ? name.replace('clang++', 'clang') : undefined,
  }),
  program('c++', apt('g++'), {
    programs: /^[cg]\+\+$/,
    complaint: /No CMAKE_CXX_COMPILER could be found|cannot execute .cc1plus/,
  }),
  program('clang', apt('clang'), { programs: /^clang(\+\+)?$/ }),
  LIBFUZZER,
  {
    name: "clang's sanitizer runtime",
    cure: apt('libclang-rt-dev'),
    complaint: /cannot (find|open) \S*libclang_rt\.\w+san/,
  },
  program('cmake', apt('cmake'), {
    notFound: [
      /^ *(\S+) is not a full path and was not found in the PATH/,
      /^ *Could not find (?:the )?compiler (?:set|specified) in (?:the )?environment variable \w+: (\S+?)\.?$/,
    ],
  }),
  program('ctest', apt('cmake')),
  program('ninja', apt('ninja-build'), { complaint: /a build program corresponding to "Ninja/ }),
];

const ASAN_TRIAL = `printf '%s' 'void *malloc(unsigned long); int main(void) { volatile char *p = malloc(1); return p[1]; }' > trial.c &&
cc -w -fsanitize=address trial.c -o trial && ./trial 2>&1 | head -n 20`;

export const selfTests: SelfTest[] = [
  coverageTest('C', 'cc', gcov),
  {
    name: 'ccache',
    needs: 'cc',
    command: 'ccache --version',
    read(output) {
      const detail = /ccache version (\S+)/.exec(output)?.[1];
      const slow = 'is not installed, so each patch to a C project compiles all of it';
      return detail ? { detail } : { detail: slow, cure: apt('ccache') };
    },
  },
  {
    name: 'AddressSanitizer',
    needs: 'cc',
    command: ASAN_TRIAL,
    read(output) {
      if (output.includes('heap-buffer-overflow')) return { detail: 'catches a trial overflow' };
      const cure =
        "Install your compiler's sanitizer runtime. If that is there: sudo sysctl -w vm.mmap_rnd_bits=28";
      return { detail: 'misses a trial overflow', cure };
    },
  },
];
