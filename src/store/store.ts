import { existsSync } from 'node:fs';
import { access, constants, mkdir, writeFile } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import { InputError } from '../verdict/input-error.ts';

export function checkoutAround(folder: string): string | undefined {
  if (existsSync(join(folder, '.git'))) return folder;
  return dirname(folder) === folder ? undefined : checkoutAround(dirname(folder));
}

/** Where runs are kept. */
export function locateStore(chosen = process.env.PATCHASSAY_STORE, here = '.'): string {
  return chosen ? resolve(chosen) : join(checkoutAround(resolve(here)) ?? resolve(here), '.patchassay');
}

export const runFolder = (store: string, id: string): string => join(store, 'runs', id);

/** Where a source tree is kept, so that findings replay after the user's checkout has moved on. */
export const sourceArchive = (store: string, sha256: string): string =>
  join(store, 'sources', `${sha256}.tar.gz`);

export async function createStore(store: string): Promise<void> {
  const isNew = (await mkdir(store, { recursive: true })) !== undefined;
  for (const name of ['runs', 'sources', 'unfinished']) await mkdir(join(store, name), { recursive: true });
  await access(join(store, 'runs'), constants.W_OK);
  // It ignores itself, so the checkout that it sits in stays clean.
  if (isNew) await writeFile(join(store, '.gitignore'), '*\n');
}

/** For work that is of no use unless it is stored. */
export const prepareStore = (store: string): Promise<void> =>
  createStore(store).catch(({ code }: NodeJS.ErrnoException) => {
    throw new InputError(
      `Cannot store runs in ${store} (${code}). Set PATCHASSAY_STORE to a folder that you can write.`,
    );
  });

export const attestationFile = (store: string, id: string): string =>
  join(store, 'attestations', `${id}.json`);

export const reviewFile = (store: string, id: string): string => join(store, 'reviews', `${id}.html`);
