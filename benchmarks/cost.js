// What a verdict costs, beside the plain method. The status is 1 if a target is missed.
//
//   node benchmarks/cost.js [patches] [verdict] [help] [scale]
import { mkdtempSync, rmSync } from 'node:fs';
import { cpus, tmpdir } from 'node:os';
import { join } from 'node:path';
import { help, verdict } from './cost/overhead.js';
import { patches } from './cost/patches.js';
import { scale } from './cost/scale.js';

const PARTS = { patches, verdict, help, scale };
const names = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(PARTS);
const unknown = names.find((name) => !Object.hasOwn(PARTS, name));
if (unknown) throw new Error(`There is no part ${unknown}. Choose from ${Object.keys(PARTS).join(', ')}.`);

// These slow every start of Node, and so would slow the bare commands but not those in the sandbox.
for (const name of ['NODE_EXTRA_CA_CERTS', 'NODE_OPTIONS']) delete process.env[name];

console.log(`Node ${process.version}, ${cpus().length} x ${cpus()[0]?.model}\n`);
console.log('| Work | Measured | Target | Holds |\n| --- | --- | --- | --- |');
for (const name of names) {
  const folder = mkdtempSync(join(tmpdir(), 'patchassay-cost-'));
  process.env.PATCHASSAY_CACHE = join(folder, 'cache');
  process.env.PATCHASSAY_STORE = join(folder, 'store');
  try {
    for await (const { work, measured, target, holds } of PARTS[name](folder)) {
      console.log(`| ${work} | ${measured} | ${target} | ${holds ? 'yes' : 'NO'} |`);
      if (!holds) process.exitCode = 1;
    }
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
