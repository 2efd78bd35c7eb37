import { randomUUID } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, readFileSync, rmdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { delegatedCgroup, processesIn } from './delegated-cgroup.ts';
import { unlessFailing } from './folders.ts';

const GROUP_NAME = /^patchassay-(\d+)-/;

/** A kernel cap on one run's memory. Polling alone lets a fast allocation overshoot. */
export interface MemoryCgroup {
  /** A process joins the group by writing 0 to this file. */
  entrance: string;
  processes(): number[];
  killedSomething(): boolean;
  remove(): void;
}

/** One that is still busy stays, and the next start sweeps it up. */
const removeGroup = (group: string): void => unlessFailing(() => rmdirSync(group));

/** A cgroup of either version in which we may make groups with a memory limit. */
export async function findCgroupParent(): Promise<string | undefined> {
  try {
    const own = /^\d+:memory:(.*)$/m.exec(readFileSync('/proc/self/cgroup', 'utf8'))?.[1];
    const parent = own === undefined ? await delegatedCgroup() : join('/sys/fs/cgroup/memory', own);
    if (parent === undefined) return undefined;
    for (const name of readdirSync(parent)) {
      const owner = GROUP_NAME.exec(name)?.[1];
      if (owner && !existsSync(`/proc/${owner}`)) removeGroup(join(parent, name));
    }
    createMemoryCgroup(parent, 2 ** 30).remove();
    return parent;
  } catch {
    return undefined;
  }
}

export function createMemoryCgroup(parent: string, bytes: number): MemoryCgroup {
  const group = join(parent, `patchassay-${process.pid}-${randomUUID()}`);
  const file = (name: string): string => join(group, name);
  mkdirSync(group);
  const isVersion2 = existsSync(file('cgroup.controllers'));
  writeFileSync(file(isVersion2 ? 'memory.max' : 'memory.limit_in_bytes'), String(bytes));
  // No swap, and where it can the kernel ends the whole run. Some kernels lack the files for either.
  const wishes = isVersion2
    ? { 'memory.swap.max': '0', 'memory.oom.group': '1' }
    : { 'memory.swappiness': '0' };
  for (const [name, value] of Object.entries(wishes))
    if (existsSync(file(name))) writeFileSync(file(name), value);
  const events = file(isVersion2 ? 'memory.events' : 'memory.oom_control');
  return {
    entrance: file(isVersion2 ? 'cgroup.procs' : 'tasks'),
    processes: () => processesIn(group),
    killedSomething: () => /^oom_kill [1-9]/m.test(readFileSync(events, 'utf8')),
    remove: () => removeGroup(group),
  };
}
