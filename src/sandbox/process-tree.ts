import { closeSync, openSync, readdirSync, readSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { groupBy } from 'es-toolkit/array';
import { sum, sumBy } from 'es-toolkit/math';

// Shared, since `readFileSync` takes new memory for each of these files, and collecting that costs more than reading.
const page = Buffer.alloc(2 ** 12);

function readProcessFile(pid: number, name: string): string {
  let [text, file] = ['', -1];
  try {
    file = openSync(`/proc/${pid}/${name}`, 'r');
    for (let size = readSync(file, page); size > 0; size = readSync(file, page))
      text += page.toString('latin1', 0, size);
    return text;
  } catch {
    // It ended while we looked.
    return '';
  } finally {
    if (file >= 0) closeSync(file);
  }
}

/** The fields after the program's name, which may itself hold spaces and brackets. */
function statusFields(pid: number): string[] {
  const line = readProcessFile(pid, 'stat');
  return line ? line.slice(line.lastIndexOf(')') + 2).split(' ') : [];
}

/** A process and all below it. Inside a PID namespace, orphans stay in the tree. */
export function processTree(root: number): number[] {
  const all = readdirSync('/proc').map(Number).filter(Number.isInteger);
  const children = groupBy(all, (pid) => Number(statusFields(pid)[1]));
  const tree = [root];
  for (const pid of tree) tree.push(...(children[pid] ?? []));
  return tree;
}

function sumOfField(pids: number[], file: string, field: RegExp): number {
  return sumBy(pids, (pid) => Number(field.exec(readProcessFile(pid, file))?.[1] ?? 0) * 1024);
}

/** @param fileBytes What their files in memory take. */
export function usesMoreMemoryThan(pids: number[], bytes: number, fileBytes = 0): boolean {
  if (sumOfField(pids, 'status', /^VmRSS:\s*(\d+)/m) + fileBytes <= bytes) return false;
  // That sum counts shared pages once for each process. This one is fair, but slow and not always readable.
  const fairShares = pids.map(
    (pid) =>
      sumOfField([pid], 'smaps_rollup', /^Pss:\s*(\d+)/m) || sumOfField([pid], 'status', /^VmRSS:\s*(\d+)/m),
  );
  // What is mapped of those files is in the shares already.
  const mapped = sumOfField(pids, 'smaps_rollup', /^Pss_Shmem:\s*(\d+)/m);
  return sum(fairShares) + Math.max(0, fileBytes - mapped) > bytes;
}

export async function untilEnded(pids: number[]): Promise<void> {
  const isRunning = (pid: number): boolean => !['Z', 'X', undefined].includes(statusFields(pid)[0]);
  // Bounded, since a process that was killed in an uninterruptible wait can linger.
  for (let waits = 0; waits < 5000 && pids.some(isRunning); waits++) await sleep(2);
}
