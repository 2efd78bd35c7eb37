import { createHash } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

const STAMP = 'dist/.built';
// With what a build wrote, so that a damaged one is made again.
const WATCHED = ['src', 'scripts', 'tsconfig.json', 'package.json', 'package-lock.json', 'dist'];

function filesAt(path) {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (stats?.isDirectory()) return readdirSync(path).flatMap((name) => filesAt(join(path, name)));
  return stats && path !== STAMP ? [path] : [];
}

function digest() {
  const hash = createHash('sha256');
  for (const file of WATCHED.flatMap(filesAt).sort()) {
    const content = readFileSync(file);
    hash.update(`${file}\0${content.length}\0`).update(content);
  }
  return hash.digest('hex');
}

export const isUpToDate = () => existsSync(STAMP) && readFileSync(STAMP, 'utf8') === digest();

export const markUpToDate = () => writeFileSync(STAMP, digest());
