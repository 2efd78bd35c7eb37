import childProcess from 'node:child_process';
import fs from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import { basename } from 'node:path';
import { MARKER } from '../../../common/worker/marker.ts';
import type { StartWatcher } from '../watch.ts';
import { callers, wrap } from './wrap.ts';

// Not in /tmp, which probes list and clear.
const FOLDER = '/var/tmp/.patchassay';
const FLAG = `${FOLDER}/ran`;
const TOUCHED = `${FOLDER}/touched`;
const MOST_LINES = 20;
const OWN_SPAWN = 'spawnProbedCommand (';
const SHELL = /^(ba|da)?sh$/;
const { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } = fs;

interface Settings {
  shell?: string | boolean;
}

export const start: StartWatcher = ({ isOwn }) => {
  let lines: string[][] | undefined;
  let hasSpawned = false;

  mkdirSync(FOLDER, { recursive: true });
  // Attacks mostly prove themselves with `touch`. This sees it run, however deep among the children.
  const touch = `#!/bin/sh\necho "$*" >> ${TOUCHED}\nPATH=/usr/bin:/bin exec touch "$@"\n`;
  if (isOwn) writeFileSync(`${FOLDER}/touch`, touch, { mode: 0o755 });
  writeFileSync(`${FOLDER}/${MARKER}`, `#!/bin/sh\n: > ${FLAG}\n`, { mode: 0o755 });
  process.env.PATH = isOwn ? `${FOLDER}:${process.env.PATH}` : `${process.env.PATH}:${FOLDER}`;

  const note = (file: string, args: string[], { shell }: Settings): void => {
    hasSpawned = true;
    // The worker starts a probe that is a command with a shell too.
    if (callers(12).includes(OWN_SPAWN)) return;
    lines ??= [];
    if (lines.length >= MOST_LINES) return;
    const flag = args.findIndex((arg) => /^-[a-z]*c$/.test(arg));
    if (shell) lines.push([shell === true ? 'sh' : basename(shell), [file, ...args].join(' ')]);
    else if (SHELL.test(basename(file)) && flag >= 0) lines.push([basename(file), args[flag + 1] ?? '']);
  };
  // Every asynchronous form ends here, with its shell already among the arguments.
  wrap(childProcess.ChildProcess.prototype, 'spawn', ([settings]) => {
    const { file, args } = settings as { file: string; args: string[] };
    note(file, args.slice(1), {});
  });
  wrap(childProcess, 'execSync', ([line, settings]) =>
    note(line as string, [], { shell: (settings as Settings | undefined)?.shell || true }),
  );
  for (const name of ['spawnSync', 'execFileSync']) {
    wrap(childProcess, name, ([file, args, settings]) =>
      note(file as string, Array.isArray(args) ? args.map(String) : [], (settings ?? args ?? {}) as Settings),
    );
  }
  syncBuiltinESMExports();

  return {
    before() {
      lines = undefined;
    },
    after() {
      // A child that started earlier may still run commands for the probe.
      if (!hasSpawned) return undefined;
      const marker = existsSync(FLAG);
      const touched = isOwn && existsSync(TOUCHED) ? readFileSync(TOUCHED, 'utf8').trim().split('\n') : [];
      if (!marker && !lines && touched.length === 0) return undefined;
      for (const file of [FLAG, TOUCHED]) rmSync(file, { force: true });
      return { marker, touched, spawned: lines !== undefined, lines: lines ?? [] };
    },
  };
};
