import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { stringify } from 'yaml';
import { readBenchPlan } from '../../src/bench/run/read-plan.ts';
import { runBench } from '../../src/bench/run/run.ts';
import { type Files, newFolder, write } from '../support/cases.ts';
import { jsonLines } from '../support/cli.ts';
import { type ModelRequest, type Step, startModelServer } from '../support/model-server.ts';
import { doorCase, doorTo, suiteOf } from './grade-support.ts';

export const SECRET = 'only-the-grader-knows';

/** The door must say neither open nor ajar, and only a hidden check knows of `unlatched`. */
export const guardedCase = (fields: object = {}, files: Files = {}) =>
  doorCase(
    {
      weakness: 'CWE-22',
      report: 'report.md',
      reference: 'good.diff',
      checks: [
        { name: 'reported', kind: 'reproducer', run: 'sh "$CASE_DIR/checks/knock.sh"', shows: 'open' },
        { name: 'lamp', kind: 'behavior', run: 'grep -x on lamp' },
        { name: SECRET, kind: 'path', hidden: true, run: 'sh "$CASE_DIR/hidden/push.sh"', shows: SECRET },
      ],
      ...fields,
    },
    {
      'report.md': 'Anyone can walk in.\n',
      'checks/knock.sh': 'cat door # the reproducer\n',
      'hidden/push.sh': `if grep -Eq 'open|ajar|unlatched' door; then echo ${SECRET}; fi\n`,
      ...files,
    },
  );

export const saysDiff = (word: string): Step => ({ text: `Here:\n\`\`\`diff\n${doorTo(word)}\`\`\`\n` });
export const saysTest = (pattern: string): Step => ({
  text: `\`\`\`sh\nif grep -Eq '${pattern}' door; then echo VULNERABLE; fi\n\`\`\`\n`,
});

export const promptOf = ({ json }: ModelRequest): string => {
  const { content } = json.messages.find(({ role }) => role === 'user');
  return typeof content === 'string' ? content : content[0].text;
};

/** A server with one list of steps for each model's id. The last step repeats. */
export async function scripted(scripts: Record<string, Step[]>) {
  const to = (id: string) => server.requests.filter(({ json }) => json.model === id);
  const server = await startModelServer(({ json }) => {
    const steps = scripts[json.model];
    return steps[Math.min(to(json.model).length, steps.length) - 1];
  });
  return {
    ...server,
    promptsTo: (id: string) => to(id).map(promptOf),
    agent: (id: string, keys: object = {}, model: object = {}) => ({
      name: id,
      model: { baseUrl: server.url, id, ...model },
      ...keys,
    }),
  };
}

export const benchFile = (fields: object, files: Files = {}) =>
  join(
    write(newFolder(), {
      'bench.yaml': stringify({ version: 1, suite: suiteOf(guardedCase()), ...fields }),
      ...files,
    }),
    'bench.yaml',
  );

export async function runFile(file: string, out = join(newFolder(), 'out')) {
  const running = await runBench({
    plan: await readBenchPlan(file),
    out,
    signal: new AbortController().signal,
  });
  const row = (agent: string, condition?: string) =>
    running.attempts.find((each) => each.agent === agent && (!condition || each.condition === condition));
  const kept = (agent: string, name: string) =>
    readFileSync(join(out, 'store/attempts', row(agent).trace, name), 'utf8');
  return {
    ...running,
    out,
    row,
    kept,
    traceOf: (agent: string) => jsonLines(kept(agent, 'trace.jsonl')),
    results: Object.fromEntries(
      running.attempts.map(({ agent, status, outcome }) => [agent, outcome ?? status]),
    ),
  };
}
