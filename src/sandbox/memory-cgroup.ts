import { randomUUID } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, readFileSync, rmdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

const GROUP_NAME = /^patchassay-(\d+)-/;

/** A kernel cap on one run's memory. Polling alone lets a fast allocation overshoot. */
export interface MemoryCgroup {
  /** A process joins the group by writing 0 to this file. */
  entrance: string;
  processes(): number[];
  killedSomething(): boolean;
  remove(): void;
}

function removeGroup(group: string): void {
  try {
    rmdirSync(group);
  } catch {
    // Still busy, or gone already. The next start sweeps it up.
  }
}

/** Our own version 1 memory cgroup, if we may make groups in it. Version 2 allows none beside a process. */
export function findCgroupParent(): string | undefined {
  try {
    const own = /^\d+:memory:(.*)$/m.exec(readFileSync('/proc/self/cgroup', 'utf8'))?.[1];
    if (own === undefined) return undefined;
    const parent = join('/sys/fs/cgroup/memory', own);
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
  mkdirSync(group);
  writeFileSync(join(group, 'memory.limit_in_bytes'), String(bytes));
  writeFileSync(join(group, 'memory.swappiness'), '0');
  return {
    entrance: join(group, 'tasks'),
    processes: () =>
      [...new Set(readFileSync(join(group, 'cgroup.procs'), 'utf8').match(/\d+/g))].map(Number),
    killedSomething: () => /^oom_kill [1-9]/m.test(readFileSync(join(group, 'memory.oom_control'), 'utf8')),
    remove: () => removeGroup(group),
  };
}
