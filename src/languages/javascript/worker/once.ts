// Calls a probe on one input, with no verifier. It reads a request from one file, and writes what happened to another.
import { execSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { CallAnswer, Json, LoneRequest } from '../../common/worker/protocol.ts';
import { load, type ProbeFunction } from './load.ts';
import { describeError, plain } from './plain.ts';
import { startWatchers } from './watch.ts';

const [requestFile = '', answerFile = ''] = process.argv.slice(2);
const {
  call = '',
  run,
  reset,
  watch = {},
  input,
} = JSON.parse(readFileSync(requestFile, 'utf8')) as LoneRequest;

const askCommand: ProbeFunction = (value) => {
  let printed: string;
  try {
    printed = execSync(run as string, { input: `${JSON.stringify(value)}\n`, encoding: 'utf8' });
  } catch (error) {
    printed = (error as { stdout: string }).stdout || process.exit(1);
  }
  return JSON.parse(printed.split('\n')[0] as string) as Json;
};

const watchers = await startWatchers(watch);
const probe = run ? askCommand : await load(join(process.env.CASE_DIR ?? '', call));
if (reset) execSync(reset);
watchers.loaded();
// This answer stands if the call ends the process.
writeFileSync(answerFile, '{ "died": "crash" }');

const answer: CallAnswer = {};
watchers.before(input);
const start = process.cpuUsage();
let value: unknown;
try {
  value = await probe(input);
} catch (error) {
  answer.threw = describeError(error);
}
const { user, system } = process.cpuUsage(start);
const effects = watchers.after();
await new Promise(setImmediate);
writeFileSync(
  answerFile,
  JSON.stringify({ ...answer, result: plain(value), effects, cpuMs: (user + system) / 1000 }),
);
process.exit(0);
