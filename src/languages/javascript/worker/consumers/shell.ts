// Gives a command line to a real shell that has no programs, and lists the commands that it tries to run.
import { spawnSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { existsSync, mkdirSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';

const TIMEOUT_MS = 2000;
// The trace prints arguments as they are, so a line must not be able to spell its prefix.
const PREFIX = `<${randomUUID()}>`;
const REDIRECT = />\s*([\w./-]+)/g;
const [standIns, folder] = ['bin-', 'work-'].map((name) => mkdtempSync(join(tmpdir(), name))) as [
  string,
  string,
];

/** Each command's program and first argument. Later arguments belong to the code around the input. */
function trace(shell: string, line: string, path: string): string[] {
  const program = ['/bin', '/usr/bin'].map((bin) => join(bin, shell)).find(existsSync) ?? '/bin/sh';
  const { stderr } = spawnSync(program, ['-c', `PS4='${PREFIX}'; PATH=${path}; set -x\n${line}`], {
    cwd: folder,
    env: {},
    stdio: ['ignore', 'ignore', 'pipe'],
    encoding: 'utf8',
    timeout: TIMEOUT_MS,
    killSignal: 'SIGKILL',
  });
  return (stderr ?? '')
    .split(PREFIX)
    .slice(1)
    .map((text) => (text.split('\n')[0] as string).split(' ').slice(0, 2).join(' '))
    .filter((command) => /^[\w./-]+( |$)/.test(command));
}

export default function commandsOf([shell, line]: [string, string]): string[] {
  if (line.includes('\0')) return [];
  const targets = Array.from(line.matchAll(REDIRECT), ([, file]) => file as string).filter(
    (file) => !existsSync(resolve(folder, file)),
  );
  // What follows `||` runs where every program fails, and what follows `&&` where every one succeeds.
  let commands = trace(shell, line, '/nonexistent');
  if (line.includes('&&')) {
    for (const name of commands.map((command) => command.split(' ')[0] as string))
      if (/^\w[\w.-]{0,99}$/.test(name)) writeFileSync(join(standIns, name), '', { mode: 0o755 });
    const more = trace(shell, line, standIns);
    if (more.length > commands.length) commands = more;
    for (const name of readdirSync(standIns)) rmSync(join(standIns, name));
  }
  const written = targets.filter((file) => existsSync(resolve(folder, file)));
  for (const file of written) rmSync(resolve(folder, file), { force: true, recursive: true });
  rmSync(folder, { force: true, recursive: true });
  mkdirSync(folder);
  return [...commands, ...written.map((file) => `> ${file}`)];
}
