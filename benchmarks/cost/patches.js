import { cpSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { C_CASE, writeCCase } from './c-project.js';
import { seconds, shell, timed, timeVerify } from './measure.js';

/** Copy the tree, apply, build clean, and run each check once, with no sandbox. */
function plainMethod(folder, { file }) {
  const copy = join(folder, 'plain');
  cpSync(join(folder, 'project'), copy, { recursive: true });
  const built = shell(`git apply -p0 "$PATCH" && ${C_CASE.build}`, copy, { PATCH: file });
  if (built.status !== 0) throw new Error(built.stderr);
  for (const { run } of [C_CASE.test, ...C_CASE.checks]) shell(run, copy);
  rmSync(copy, { recursive: true });
}

export function* patches(folder) {
  const all = writeCCase(folder, { files: 200, patches: 20 });
  const timePlain = (some) =>
    timed(() => {
      for (const patch of some) plainMethod(folder, patch);
    });
  // Half before and half after, so that a machine whose speed drifts favors neither.
  const before = timePlain(all.slice(0, 10));
  const runs = [
    ['20 one-file patches to a 200-file C project, from cold', 7, timeVerify(folder, all)],
    ['The same, with the base cached', 12, timeVerify(folder, all)],
  ];
  const plain = before + timePlain(all.slice(10));
  for (const [work, wanted, { time }] of runs) {
    const measured = `${seconds(time)}, plain ${seconds(plain)}: ${(plain / time).toFixed(1)} times faster`;
    yield { work, measured, target: `${wanted} times`, holds: plain / time >= wanted };
  }
}
