// Finds a version 2 cgroup in which we may make others. Only systemd writes to one that it has not delegated.

import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import type { Socket } from 'node:net';
import { basename, dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { once } from 'es-toolkit/function';
import { runProgram } from './folders.ts';
import { processTree } from './process-tree.ts';

/** Where we ourselves stay, since a cgroup that limits its children may hold no process. */
const LEAF = 'patchassay';
const ANSWER_TIMEOUT_MS = 5000;

export const processesIn = (group: string): number[] =>
  [...new Set(readFileSync(join(group, 'cgroup.procs'), 'utf8').match(/\d+/g))].map(Number);

const ownGroup = (): string =>
  join('/sys/fs/cgroup', /^0::(.*)$/m.exec(readFileSync('/proc/self/cgroup', 'utf8'))?.[1] ?? '');

async function askSystemd(program: string, isUsers: boolean, ...args: string[]): Promise<string> {
  const options = { cwd: '/', timeout: ANSWER_TIMEOUT_MS };
  return (await runProgram(program, [isUsers ? '--user' : '--system', ...args], options)).stdout.trim();
}

async function isDelegated(group: string): Promise<boolean> {
  if (!existsSync('/run/systemd/system')) {
    const ours = processTree(process.pid);
    return processesIn(group).every((pid) => ours.includes(pid));
  }
  if (!/\.(scope|service)$/.test(group)) return false;
  const question = ['show', '--property=Delegate', '--value', '--', basename(group)];
  return (await askSystemd('systemctl', /\/user@\d+\.service\//.test(group), ...question)) === 'yes';
}

/** A terminal's or a login's scope only groups processes. To leave a service, or a limit, would be to escape it. */
const mayLeave = (group: string): boolean =>
  existsSync('/run/systemd/system') &&
  group.endsWith('.scope') &&
  ['memory.max', 'memory.high', 'cpu.max']
    .map((name) => join(group, name))
    .every((file) => !existsSync(file) || readFileSync(file, 'utf8').startsWith('max'));

/** A login that has no process left ends, and takes the user's scopes with it. This one stays until we exit. */
function holdLoginOpen(): void {
  const holder = spawn('cat', { cwd: '/', detached: true, stdio: ['pipe', 'ignore', 'ignore'] });
  holder.on('error', () => {}).unref();
  (holder.stdin as Socket).unref();
}

/** Does for a running process what `systemd-run --scope --property=Delegate=yes` does for a new one. */
async function enterNewScope(): Promise<string> {
  const unit = `patchassay-${randomUUID()}.scope`;
  const manager = [
    'org.freedesktop.systemd1',
    '/org/freedesktop/systemd1',
    'org.freedesktop.systemd1.Manager',
  ];
  const properties = [`PIDs au 1 ${process.pid}`, 'Delegate b true', 'CollectMode s inactive-or-failed'];
  const call = `StartTransientUnit ssa(sv)a(sa(sv)) ${unit} fail ${properties.length} ${properties.join(' ')} 0`;
  holdLoginOpen();
  await askSystemd('busctl', process.getuid?.() !== 0, 'call', ...manager, ...call.split(' '));
  // The answer only says that the move is queued.
  for (let waited = 0; waited < ANSWER_TIMEOUT_MS; waited += 5) {
    if (basename(ownGroup()) === unit) return ownGroup();
    await sleep(5);
  }
  throw new Error('systemd did not move us');
}

function moveToLeaf(group: string): void {
  mkdirSync(join(group, LEAF), { recursive: true });
  // A process may start another meanwhile.
  for (let round = 0; round < 10; round++) {
    for (const pid of processesIn(group)) {
      try {
        writeFileSync(join(group, LEAF, 'cgroup.procs'), String(pid));
      } catch (error) {
        if ((error as NodeJS.ErrnoException).code !== 'ESRCH') throw error;
      }
    }
  }
}

async function claim(): Promise<string | undefined> {
  const own = ownGroup();
  if (!existsSync(join(own, 'cgroup.controllers'))) return undefined;
  // A patchassay that started this one has done it all.
  if (basename(own) === LEAF) return dirname(own);
  const group = (await isDelegated(own)) ? own : mayLeave(own) ? await enterNewScope() : undefined;
  if (!group || !/\bmemory\b/.test(readFileSync(join(group, 'cgroup.controllers'), 'utf8'))) return undefined;
  moveToLeaf(group);
  writeFileSync(join(group, 'cgroup.subtree_control'), '+memory');
  return group;
}

/** The folder of a cgroup whose children have memory limits, if one can be had. This process may be moved for it. */
export const delegatedCgroup = once((): Promise<string | undefined> => claim().catch(() => undefined));
