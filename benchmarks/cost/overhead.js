import { spawnSync } from 'node:child_process';
import { subscribe, unsubscribe } from 'node:diagnostics_channel';
import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { verify } from '../../dist/index.js';
import { MAIN, median, seconds, shell, timed, timeVerify } from './measure.js';

const EXAMPLE = fileURLToPath(new URL('../../examples/static-files', import.meta.url));

/** Two things timed in turns, so that a slow spell of the machine falls on both. */
function medians(rounds, ...works) {
  const times = Array.from({ length: rounds }, () => works.map((work) => work()));
  return works.map((_, index) => median(times.map((round) => round[index])));
}

async function commandsOf(options) {
  const commands = [];
  const note = ({ command, env = {} }) => {
    // Runs that share a sandbox are handed to one script in variables.
    const count = Number(env.__runs ?? 1);
    for (let index = 0; index < count; index++)
      commands.push(env.__runs ? (env[`__run_${index}`] ?? commands.at(-1)) : command);
  };
  subscribe('patchassay:command', note);
  await verify(options);
  unsubscribe('patchassay:command', note);
  return commands;
}

export async function* verdict(folder) {
  const patch = { file: join(EXAMPLE, 'patches/good.diff'), outcome: 'clean' };
  timeVerify(EXAMPLE, [patch]);
  const commands = await commandsOf({ case: EXAMPLE, patches: [patch.file] });
  const copy = join(folder, 'project');
  cpSync(join(EXAMPLE, 'project'), copy, { recursive: true });
  const runBare = () => {
    for (const command of commands)
      shell(command, copy, { CASE_DIR: EXAMPLE, npm_config_update_notifier: 'false' });
  };
  const [ours, bare] = medians(
    11,
    () => timeVerify(EXAMPLE, [patch]).time,
    () => timed(runBare),
  );
  const allowed = 1.6 * bare + 0.5;
  yield {
    work: 'A warm verdict on `examples/static-files`',
    measured: `${seconds(ours)}, and its ${commands.length} commands bare ${seconds(bare)}`,
    target: `1.6 times that, plus 0.5 s: ${seconds(allowed)}`,
    holds: ours <= allowed,
  };
}

export function* help() {
  const node = (...args) => 1000 * timed(() => spawnSync(process.execPath, args));
  const [ours, empty] = medians(
    31,
    () => node(MAIN, '--help'),
    () => node('-e', ''),
  );
  const measured = `${ours.toFixed(0)} ms, and an empty Node process ${empty.toFixed(0)} ms`;
  yield { work: '`--help`', measured, target: '150 ms', holds: ours <= 150 };
}
