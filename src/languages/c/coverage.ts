import { basename, extname } from 'node:path';
import type { Meter, Stretch } from '../common/meter.ts';
import { linesOf } from '../common/reports/lines.ts';
import { shellWord } from '../common/shell.ts';

/** Reads the annotated source that gcov and `llvm-cov gcov` print: `count:line:text`, after a line 0 that names the file. */
export function* readGcov(report: string): Iterable<Stretch> {
  let file: string | undefined;
  for (const { text } of linesOf(report)) {
    file = /^ *-: *0:Source:(.*)/.exec(text)?.[1] ?? file;
    const line = Number(/^ *[1-9]\d*\*?: *(\d{1,9}):/.exec(text)?.[1]);
    if (file !== undefined && line) yield { file, first: line, last: line };
  }
}

// Each compiler needs its own reader, and the other prints nothing of use. Both find sources from where they run.
const readCounts = (tree: string, reports: string, names: string): string => `
find ${tree} "$HOME" /tmp -name '*.gcda' \\( ${names} \\) | while read -r __counts; do
  for __from in . "\${__counts%/*}" ${tree}; do
    (cd "$__from"; gcov -t "$__counts"; for __tool in /usr/bin/llvm-cov-* llvm-cov; do "$__tool" gcov -t "$__counts"; done)
  done
done | grep -aE '^ *([1-9][0-9]*[*]?: *[0-9]+:|-: *0:Source:)' > ${reports}/counts.gcov
find ${tree} "$HOME" -name '*.gcda' -delete`;

/**
 * gcov's counters, for GCC and Clang. The flags reach the compiler through its environment, and not through a
 * wrapper on the PATH, since CMake and libtool call a compiler by the absolute path that `setup` found.
 */
export const gcov: Meter = {
  tool: 'gcov',
  sources: /\.(c|cc|cpp|cxx|h|hh|hpp)$/,
  isCompiledIn: true,
  inquiry: `{ command -v gcov || command -v llvm-cov || ls /usr/bin/llvm-cov-*; } >/dev/null 2>&1 ||
  { echo 'neither gcov nor llvm-cov is installed'; exit 1; }
gcc -dumpspecs 2>/dev/null || true`,
  instrument({ folder, tree, reports, files, answer }) {
    // Any object may hold a header's code.
    const hasHeader = files.some((path) => extname(path).startsWith('.h'));
    const stems = hasHeader ? [''] : files.map((path) => basename(path, extname(path)));
    return {
      // GCC takes a file of this name on its library path in place of its built-in specs.
      files: answer.trim()
        ? { 'gcc/specs': `${answer.trimEnd()}\n\n*self_spec:\n+ -coverage -Wno-error\n\n` }
        : ({} as Record<string, string>),
      env: ({ LIBRARY_PATH }) => ({
        LIBRARY_PATH: [`${folder}/gcc`, LIBRARY_PATH].filter(Boolean).join(':'),
        CCC_OVERRIDE_OPTIONS: '# +--coverage +-Qunused-arguments',
        // A cached object has no counters.
        CCACHE_DISABLE: '1',
      }),
      afterwards: readCounts(
        tree,
        reports,
        stems.map((stem) => `-name ${shellWord(`*${stem}*`)}`).join(' -o '),
      ),
    };
  },
  extension: '.gcov',
  read: readGcov,
};
