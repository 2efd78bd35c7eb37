import { spawnSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const MAIN = fileURLToPath(new URL('../../dist/cli/main.js', import.meta.url));

// The child reports its own peak memory, which Node gives a parent no way to read.
const METER = `data:text/javascript,process.on('exit',()=>console.error(process.resourceUsage().maxRSS))`;

export const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];
export const seconds = (value) => `${value.toFixed(value < 10 ? 2 : 0)} s`;

export function timed(work) {
  const start = performance.now();
  work();
  return (performance.now() - start) / 1000;
}

export const shell = (command, cwd, env) =>
  spawnSync('sh', ['-c', command], { cwd, env: { ...process.env, ...env }, encoding: 'utf8' });

export function writeFiles(folder, files) {
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), text);
  }
  return folder;
}

/** Times the command line. A quick wrong answer would be no result, so each patch says what it must get. */
export function timeVerify(caseFolder, patches) {
  const args = ['verify', caseFolder, '--json', ...patches.flatMap(({ file }) => ['--patch', file])];
  let ran;
  const time = timed(() => {
    ran = spawnSync(process.execPath, ['--import', METER, MAIN, ...args], {
      encoding: 'utf8',
      maxBuffer: Infinity,
    });
  });
  const lines = ran.stdout.split('\n');
  for (const [index, { file, outcome }] of patches.entries()) {
    if (!lines[index] || JSON.parse(lines[index]).outcome !== outcome)
      throw new Error(`${file} should be ${outcome}.\n${lines[index]}\n${ran.stderr}`);
  }
  return { time, mebibytes: Math.round(Number(ran.stderr.trim().split('\n').at(-1)) / 1024) };
}
