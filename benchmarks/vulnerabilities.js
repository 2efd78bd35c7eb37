// Verifies fixes of real vulnerabilities, and compares each verdict with its label.
// Usage, after a build: node benchmarks/vulnerabilities.js [CASE or LANGUAGE ...]
import { readdirSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { loadCase } from '../dist/search/load-case.js';
import { validate } from '../dist/verify/validate.js';

const HERE = fileURLToPath(new URL('vulnerabilities', import.meta.url));
const IN_SUITE = fileURLToPath(new URL('../suite/real', import.meta.url));

async function listCases(names) {
  const files = [HERE, IN_SUITE].flatMap((root) =>
    readdirSync(root, { recursive: true })
      .filter((path) => basename(path) === 'case.yaml')
      .map((path) => join(root, path)),
  );
  const cases = [];
  for (const file of files) {
    const { id, language = basename(dirname(dirname(file))) } = await loadCase(file);
    const parts = [language, id];
    cases.push({ file, parts, name: parts.join('/') });
  }
  const unknown = names.find((name) => !cases.some(({ parts }) => parts.includes(name)));
  if (unknown) throw new Error(`No case or language is called ${unknown}.`);
  return cases
    .filter(({ parts }) => names.length === 0 || names.some((name) => parts.includes(name)))
    .sort((a, b) => a.name.localeCompare(b.name));
}

const tally = { right: 0, wrong: 0 };
for (const { name, file } of await listCases(process.argv.slice(2))) {
  const start = performance.now();
  // A case that cannot be fetched must not stop the others.
  const trials = await validate({ case: file }).catch((error) => {
    tally.wrong++;
    console.log(`wrong  ${name}: ${error.message}`);
    return [];
  });
  for (const { expect, verdict, asExpected } of trials) {
    const { patch, outcome, gates, findings, gaps, run } = verdict;
    // A naive fix that leaves the reported input open would be caught by anything.
    const mark = asExpected && gates.reproducer ? 'right' : 'wrong';
    tally[mark]++;
    console.log(`${mark}  ${name.padEnd(18)}${outcome.padEnd(18)}${patch.name}`);
    if (mark === 'right') continue;
    console.log(`       Expected ${expect.join(' or ')}, with the reported input stopped. See run ${run}.`);
    for (const { summary } of [...findings, ...gaps]) console.log(`       ${summary}`);
  }
  console.log(`       ${name.padEnd(18)}${((performance.now() - start) / 1000).toFixed(0)} s`);
}
console.log(`${tally.right} right, ${tally.wrong} wrong`);
process.exitCode = tally.wrong === 0 ? 0 : 1;
