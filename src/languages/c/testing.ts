import type { Testing } from '../common/testing.ts';
import { readCtest } from './reports/ctest.ts';
import { ctestSplitter, isCtestLog } from './reports/ctest-cases.ts';

export const testing: Testing = {
  formats: [
    {
      name: 'ctest',
      command: /\bctest\b/,
      read: async ({ stdout, written }) => readCtest(stdout, await written(isCtestLog)),
    },
  ],
  keepGoing: { options: { MAKEFLAGS: '-k' } },
  totals: [
    // Automake
    [/^[#ℹ] (?:FAIL|ERROR): +\d+$/, /(\d+)/g],
    // Unity, GoogleTest and CTest
    [
      /^ *\d+(?: Tests \d| FAILED TESTS?$|% tests passed)/,
      /(\d+) (?:failing|Failures|FAILED|tests? failed)/g,
    ],
  ],
  signs: { notCompiled: /undefined reference to/, wrongCall: /undefined symbol/ },
  compiledAlone: /\.(c|cc|cpp)$/,
  programSplitter: async ({ written }) => ctestSplitter(await written(isCtestLog)),
  // Without any leading `./` or `../`.
  fileWithError: /^(?:\.\.?\/){0,20}([^\s:]{1,1024}):\d+:\d+: (?:fatal )?error: /gm,
};
