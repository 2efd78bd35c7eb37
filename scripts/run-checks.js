// Each linter and type checker counts as one test. Arguments go to vitest.
import { execFile, spawnSync } from 'node:child_process';
import { existsSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, relative } from 'node:path';

const STATIC_CHECKS = [
  ['tsc', '--noEmit'],
  ['tsc', '--project', 'src/report/walkthrough/browser'],
  ['biome', 'check', '--error-on-warnings', '.'],
  ['depcruise', 'src'],
  ['node', 'scripts/check-language-names.js'],
  ['node', 'scripts/check-type-names.js'],
  ['mypy', '--strict', '--cache-dir=node_modules/.cache/mypy', 'src/languages'],
  ['cc', '-fsyntax-only', '-Wall', '-Wextra', '-Werror', 'src/gates/faults/inject.c'],
  ['ruff', 'check', '--quiet', '.'],
];

/** These run side by side, so each one's output is held until it ends. */
function passes([command, ...args]) {
  return new Promise((resolve) => {
    execFile(command, args, { maxBuffer: Infinity }, (error, stdout, stderr) => {
      const output = stdout + stderr || (error ? `${error.message}\n` : '');
      process.stdout.write(`$ ${command} ${args.join(' ')}\n${output}`, () => resolve(!error));
    });
  });
}

function printSlowest(files) {
  const seconds = ({ startTime, endTime }) => (endTime - startTime) / 1000;
  console.log('The slowest files:');
  for (const file of files.toSorted((a, b) => seconds(b) - seconds(a)).slice(0, 10))
    console.log(`${seconds(file).toFixed(0).padStart(6)} s  ${relative('.', file.name)}`);
}

function runTests() {
  const folder = mkdtempSync(join(tmpdir(), 'patchassay-report-'));
  const file = join(folder, 'report.json');
  const reporters = ['--reporter=default', '--reporter=json', `--outputFile.json=${file}`];
  const args = ['run', ...reporters, ...process.argv.slice(2)];
  console.log(`$ vitest ${args.join(' ')}`);
  const isGreen = spawnSync('vitest', args, { stdio: 'inherit' }).status === 0;
  const report = existsSync(file) ? JSON.parse(readFileSync(file, 'utf8')) : {};
  rmSync(folder, { recursive: true });
  printSlowest(report.testResults ?? []);
  return {
    passed: report.numPassedTests ?? 0,
    // A file that does not load fails the run without failing a test.
    failed: Math.max(report.numFailedTests ?? 0, isGreen ? 0 : 1),
    skipped: report.numPendingTests ?? 0,
  };
}

const passedChecks = (await Promise.all(STATIC_CHECKS.map(passes))).filter(Boolean).length;
const tests = runTests();
const failed = tests.failed + STATIC_CHECKS.length - passedChecks;
if (!process.env.PATCHASSAY_ALL_TESTS)
  console.log(
    'The files that test/support/tiers.ts lists were not run. --all runs them, and the long tests of the others.',
  );
if (tests.skipped > 0) console.log(`${tests.skipped} skipped`);
console.log(`${tests.passed + passedChecks} passed, ${failed} failed`);
process.exitCode = failed > 0 ? 1 : 0;
