// Cargo has no setting for this.

import { idWords, type Testing } from '../common/testing.ts';
import { readCargo } from './report.ts';

const CARGO = `#!/bin/sh
case " $* " in *" --no-fail-fast "*) exec "$PATCHASSAY_CARGO" "$@" ;; esac
subcommand=
for word; do
  shift
  set -- "$@" "$word"
  case $subcommand:$word in :[+-]*) ;; :test) subcommand=$word; set -- "$@" --no-fail-fast ;; *) subcommand=other ;; esac
done
exec "$PATCHASSAY_CARGO" "$@"
`;

export const testing: Testing = {
  formats: [
    { name: 'cargo', command: /\bcargo test\b/, read: ({ stdout, stderr }) => readCargo(stdout, stderr) },
  ],
  onlyTests: ({ run, format }, tests) =>
    format === 'cargo' ? [run, '-- --exact', ...idWords(tests)].join(' ') : undefined,
  keepGoing: {
    standIns: { cargo: CARGO },
    hasStopped: (printed) =>
      /error: \w*test failed, to rerun/.test(printed) && !/error: \d+ targets? failed/.test(printed),
  },
  totals: [[/^test result: /, /(\d+) (?:failed|error|rerun)/g]],
  signs: { notCompiled: /^error(\[E\d+\]|: could not compile)/, assertion: /panicked at/ },
  compiledAlone: /\.rs$/,
  filesWithErrors: (output) =>
    Array.from(output.matchAll(/^error.*\n *--> (.+?):\d+:\d+$/gm), ([, file = '']) => file),
};
