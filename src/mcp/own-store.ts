// The agent can write the usual store, so the server reads only one of its own, and copies between the two.
import { existsSync } from 'node:fs';
import { cp } from 'node:fs/promises';
import { join } from 'node:path';
import { placeRun } from '../store/runs.ts';
import { prepareStore, runFolder } from '../store/store.ts';

async function copyParts(from: string, to: string, names: string[]): Promise<void> {
  for (const name of names.filter((each) => existsSync(join(from, each))))
    await cp(join(from, name), join(to, name), { recursive: true, force: false, dereference: true });
}

/** Takes over what the usual store holds at the start, and that bears on a verdict. */
export async function fillStore(usual: string, own: string): Promise<void> {
  await prepareStore(own);
  await copyParts(usual, own, ['intended']);
}

/** Puts a run where people and other commands find it. */
export async function publishRun(own: string, usual: string, run: string): Promise<void> {
  await prepareStore(usual);
  await copyParts(own, usual, ['sources', 'corpus']);
  await placeRun(usual, run, (draft) =>
    cp(runFolder(own, run), draft, { recursive: true, verbatimSymlinks: true }),
  );
}
