import { execFileSync } from 'node:child_process';
import { type Files, newFolder, write } from '../support/cases.ts';

export function git(folder: string, ...args: string[]): string {
  const identity = ['-c', 'user.name=Ann', '-c', 'user.email=ann@example.test', '-c', 'commit.gpgSign=false'];
  return execFileSync('git', [...identity, ...args], { cwd: folder, encoding: 'utf8' }).trim();
}

/** Makes the changes, commits them, and returns the commit. */
export function commit(folder: string, files: Files, message = 'Change'): string {
  git(write(folder, files), 'add', '--all');
  git(folder, 'commit', '--quiet', '--message', message);
  return git(folder, 'rev-parse', 'HEAD');
}

export function newRepository(files: Files): string {
  const folder = newFolder();
  git(folder, 'init', '--quiet', '--initial-branch=main');
  commit(folder, files, 'Start');
  return folder;
}
