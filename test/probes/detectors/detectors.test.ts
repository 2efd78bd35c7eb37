import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { DETECTORS, detectorNamed } from '../../../src/search/detectors/detectors.ts';
import { withProbe } from '../../support/probes.ts';
import { RESULT_SUBJECTS } from './result-subjects.ts';
import { caseOf, moduleOf, type Subject, titleOf } from './subjects.ts';
import { SYSTEM_SUBJECTS } from './system-subjects.ts';
import { WEB_SUBJECTS } from './web-subjects.ts';

const SUBJECTS = [...WEB_SUBJECTS, ...SYSTEM_SUBJECTS, ...RESULT_SUBJECTS];
const PATIENT = { timeoutMs: 60_000 };
const ODD_INPUTS = fc.sample(fc.oneof(fc.jsonValue({ maxDepth: 2 }), fc.string({ unit: 'binary-ascii' })), {
  seed: 1,
  numRuns: 25,
});
const MARKERS = ['command-injection', 'code-injection'].flatMap((name) => detectorNamed(name).markers);

/** A probe that holds all three versions, and moves on to the next when it is given NEXT. */
const SWITCHES = {
  cjs: `const versions = ['app', 'naive', 'correct'].map((name) => require(name + '.cjs').handle);
    module.exports = (x) => (x === 'NEXT' ? void versions.shift() : versions[0](x));`,
  py: `import app, naive, correct
versions = [app.handle, naive.handle, correct.handle]
def probe(x): return bool(versions.pop(0)) if x == "NEXT" else versions[0](x)`,
};

function hitsOf(subject: Subject) {
  const { language, benign, attack, bypass, decoys = [] } = subject;
  const { probe, files } = caseOf(subject);
  const all = {
    ...files,
    [probe.call]: SWITCHES[language],
    [`project/naive.${language}`]: moduleOf(subject, subject.naive),
    [`project/correct.${language}`]: moduleOf(subject, subject.correct),
  };
  return withProbe(probe, all, async (worker, open) => {
    const detect = await open.prepareDetectors(await worker.call(benign, PATIENT));
    const hits = async (inputs) => {
      const found = await detect(await worker.call(inputs, PATIENT));
      await worker.call(['NEXT'], PATIENT);
      return inputs.filter((_, index) =>
        found[index].some(({ detector }) => detector.name === probe.detector),
      );
    };
    const wrapped = [attack, bypass].flatMap((input) => [[input], { a: input }]);
    return {
      vulnerable: await hits([...benign, attack, ...benign]),
      naive: await hits([attack, bypass, ...benign]),
      correct: await hits([
        attack,
        bypass,
        ...benign,
        ...decoys,
        ...wrapped,
        ...MARKERS,
        ...ODD_INPUTS,
        '',
        '\0',
      ]),
    };
  });
}

test.each(SUBJECTS.map((subject) => [titleOf(subject), subject]))('%s', async (_title, subject) => {
  expect(await hitsOf(subject)).toEqual({
    vulnerable: [subject.attack],
    naive: [subject.bypass],
    correct: [],
  });
});

test('a case can name every detector, and no other', () => {
  const schema = JSON.parse(
    readFileSync(new URL('../../../schema/case.schema.json', import.meta.url), 'utf8'),
  );
  expect(DETECTORS.map(({ name }) => name)).toEqual(schema.properties.probes.items.properties.detector.enum);
});

test.each([
  [
    'cjs',
    'command-injection',
    "module.exports = (x) => require('util').promisify(require('child_process').exec)('echo ' + x);",
  ],
  ['py', 'command-injection', `import os\ndef probe(x): return os.system("echo '" + x + "'")`],
  ['cjs', 'code-injection', "module.exports = (x) => eval('`' + x + '`');"],
  ['py', 'code-injection', `def probe(x): return eval("'" + x + "'")`],
])('in %s, a marker sets off %s beside another detector', async (language, detector, text) => {
  const call = `checks/probe.${language}`;
  const fired = await withProbe({ call, detector: 'crash' }, { [call]: text }, async (worker, open) => {
    const detect = await open.prepareDetectors([]);
    const found = await detect(await worker.call([...detectorNamed(detector).markers, 'plain'], PATIENT));
    return found.map((each) => each.some((hit) => hit.detector.name === detector));
  });
  expect(fired).toContain(true);
  expect(fired.at(-1)).toBe(false);
});

test.each([
  [
    'cjs',
    "const fs = require('fs'); module.exports = (x) => { const was = fs.existsSync(x); fs.writeFileSync(x, ''); return was; };",
  ],
  ['py', 'import os\ndef probe(x):\n was = os.path.exists(x)\n open(x, "w").close()\n return was'],
])('in %s, a file that an input wrote is gone before the next input', async (language, text) => {
  const call = `checks/probe.${language}`;
  const seen = await withProbe({ call, detector: 'path-escape' }, { [call]: text }, (worker) =>
    worker.call(['first', '/tmp/marker', '/tmp/marker'], PATIENT),
  );
  expect(seen.map(({ result }) => result)).toEqual([false, false, false]);
});

test.each([
  [
    'cjs',
    "module.exports = (x) => (x === 'refuse' ? process.exit(2) : process.kill(process.pid, 'SIGKILL'));",
  ],
  ['py', 'import os, sys\ndef probe(x): return sys.exit(2) if x == "refuse" else os.kill(os.getpid(), 9)'],
])('in %s, beside another detector, a signal is a crash and an exit is not', async (language, text) => {
  const call = `checks/probe.${language}`;
  const fired = await withProbe({ call, detector: 'slow-input' }, { [call]: text }, async (worker, open) => {
    const detect = await open.prepareDetectors([]);
    const found = await detect(await worker.call(['refuse', 'die'], { ...PATIENT, careful: true }));
    return found.map((each) => each.some(({ detector }) => detector.name === 'crash'));
  });
  expect(fired).toEqual([false, true]);
});

test.each([
  ['returns', 'echo "\\"convert $x\\""'],
  ['runs', 'sh -c "true $x" >&2; echo null'],
])('a probe in another language that %s a shell line is judged', async (_deed, answer) => {
  const files = { 'checks/probe.sh': `while read -r x; do x=$(echo "$x" | tr -d '"'); ${answer}; done` };
  const [benign, attack] = ['a', 'a; touch /tmp/marker'];
  const probe = { run: 'sh "$CASE_DIR/checks/probe.sh"', detector: 'command-injection', attacks: [attack] };
  const hits = await withProbe(probe, files, async (worker, open) => {
    const detect = await open.prepareDetectors(await worker.call([benign], PATIENT));
    return detect(await worker.call([attack, 'touch /tmp/marker'], PATIENT));
  });
  expect(hits.map(({ length }) => length)).toEqual([1, 0]);
});
