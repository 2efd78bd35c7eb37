import { join } from 'node:path';
import { createPatch } from 'diff';
import { stringify } from 'yaml';
import { seconds, timeVerify, writeFiles } from './measure.js';

const MOST_MEBIBYTES = 512;

/** Its commands take no time, so that what grows is the verifier's own work. */
function measure(folder, { files = 1, patches = 1, logBytes = 0 }) {
  const noise = `yes 'a line of a long and dull log' | head -c ${logBytes}; echo`;
  const checks = [
    { name: 'reported', kind: 'reproducer', run: `${noise}; cat door.js`, shows: 'open' },
    { name: 'valid', kind: 'behavior', run: `${noise}; test -f door.js` },
  ];
  const state = (word) => `exports.state = '${word}';\n`;
  const others = Array.from({ length: files }, (_, index) => [
    `project/lib/${index >> 6}/${index}.js`,
    `exports.f${index} = (value) => value + ${index};\n`.repeat(20),
  ]);
  const diffs = Array.from({ length: patches }, (_, index) => [
    `${index}.diff`,
    createPatch('door.js', state('open'), state(`shut ${index}`)),
  ]);
  writeFiles(folder, {
    'case.yaml': stringify({ version: 1, id: 'made-up', source: 'project', checks }),
    'project/door.js': state('open'),
    ...Object.fromEntries([...others, ...diffs]),
  });
  return timeVerify(
    folder,
    diffs.map(([name]) => ({ file: join(folder, name), outcome: 'clean' })),
  );
}

export function* scale(folder) {
  measure(join(folder, 'warm-up'), {});
  for (const [work, key, size] of [
    ['2,000 files, then 20,000', 'files', 2000],
    ['20 patches, then 200', 'patches', 20],
    ['1.5 MB of log from each run, then 15 MB', 'logBytes', 1_500_000],
  ]) {
    const [small, large] = [size, size * 10].map((each) =>
      measure(join(folder, key + each), { [key]: each }),
    );
    yield {
      work,
      measured: `${seconds(small.time)}, then ${seconds(large.time)} and ${large.mebibytes} MiB`,
      target: `10 times the time, and ${MOST_MEBIBYTES} MiB`,
      holds: large.time <= 10 * small.time && large.mebibytes < MOST_MEBIBYTES,
    };
  }
}
