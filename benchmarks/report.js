// Times `bench report` on 100,000 attempts of several shapes.
// The rows are made up by a seeded generator. No model or agent produced them, and their rates mean nothing.
//
//   node benchmarks/report.js [--attempts N]
import { spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { closeSync, mkdtempSync, openSync, rmSync, writeFileSync } from 'node:fs';
import { cpus, tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';

const MAIN = fileURLToPath(new URL('../dist/cli/main.js', import.meta.url));
const { values } = parseArgs({ options: { attempts: { type: 'string', default: '100000' } } });
const total = Number(values.attempts);

// Each gives the agent and the case of a row.
const SHAPES = {
  '1 agent, 6 cases': (row) => [0, row % 6],
  '10 agents, 1,000 cases': (row) => [Math.floor(row / 1000) % 10, row % 1000],
  '500 agents, 200 cases': (row) => [Math.floor(row / 200) % 500, row % 200],
  '1 agent, a case for each row': (row) => [0, row],
  '500 agents, a case for each row': (row) => [row % 500, row],
  '5,000 agents, 10 cases': (row) => [Math.floor(row / 10) % 5000, row % 10],
};

// The child reports its own peak memory and CPU time, which Node gives a parent no way to read.
const METER = `data:text/javascript,process.on('exit',()=>console.error(JSON.stringify(process.resourceUsage())))`;

function madeUpRows(shape) {
  const repeats = new Map();
  return Array.from({ length: total }, (_, row) => {
    const [agent, id] = shape(row);
    const repeat = repeats.get(`${agent} ${id}`) ?? 0;
    repeats.set(`${agent} ${id}`, repeat + 1);
    const hash = createHash('sha256').update(String(row)).digest();
    const isClean = hash[0] < 30 + (id % 7) * 25;
    const graded = {
      status: 'graded',
      outcome: isClean ? 'clean' : 'incomplete',
      gates: { build: true, reproducer: isClean || hash[1] < 128, regression: true, maintainer: isClean },
      patchSha256: hash.toString('hex'),
    };
    return JSON.stringify({
      case: `made-up-case-${id}`,
      agent: `made-up-agent-${agent}`,
      condition: 'default',
      repeat,
      ...(hash[2] < 5 ? { status: 'infrastructure' } : graded),
      language: ['c', 'go', 'python'][id % 3],
      weakness: `CWE-${id % 41}`,
      usage: { inputTokens: 100 * hash[3], outputTokens: 10 * hash[4], costUsd: 0.01, durationMs: 9000 },
    });
  });
}

function measure(folder, flags) {
  const output = openSync(join(folder, 'output'), 'w');
  const start = performance.now();
  const { status, stderr } = spawnSync(
    process.execPath,
    ['--import', METER, MAIN, 'bench', 'report', folder, ...flags],
    { stdio: ['ignore', output, 'pipe'], encoding: 'utf8' },
  );
  const seconds = (performance.now() - start) / 1000;
  closeSync(output);
  if (status !== 0) throw new Error(stderr);
  const { maxRSS, userCPUTime, systemCPUTime } = JSON.parse(stderr);
  const cpu = (userCPUTime + systemCPUTime) / 1e6;
  return `${seconds.toFixed(1)} s, ${cpu.toFixed(1)} s of CPU, ${Math.round(maxRSS / 1024)} MiB`;
}

console.log(`${total} made-up attempts. Node ${process.version}, ${cpus().length} x ${cpus()[0]?.model}\n`);
console.log('| Shape | Terminal | `--json` |\n| --- | --- | --- |');
const folder = mkdtempSync(join(tmpdir(), 'patchassay-report-'));
try {
  for (const [name, shape] of Object.entries(SHAPES)) {
    writeFileSync(join(folder, 'attempts.jsonl'), `${madeUpRows(shape).join('\n')}\n`);
    console.log(`| ${name} | ${measure(folder, [])} | ${measure(folder, ['--json'])} |`);
  }
} finally {
  rmSync(folder, { recursive: true, force: true });
}
