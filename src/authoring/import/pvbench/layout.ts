// A case's folder, with what it takes from `common/` beside it.
import { existsSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { INSIDE } from '../../../sandbox/sandbox.ts';
import { parseAs } from '../../../store/json-file.ts';
import { InputError } from '../../../verdict/input-error.ts';
import { asUnixFile, type Files, readFolder, textIn, yamlIn } from '../folder-files.ts';
import { type Instruction, readDockerfile } from '../shell/dockerfile.ts';
import { type Config, configSchema } from './config.ts';

export const SCRIPTS = ['build.sh', 'exp.sh', 'test.sh'] as const;

export interface Layout {
  /** PVBench goes by the folder's name. The `id` in config.yaml is sometimes missing or another. */
  id: string;
  config: Config;
  scripts: Record<(typeof SCRIPTS)[number], Buffer>;
  /** What exp.sh is given, and the files that a script names, by their paths in the folder. */
  inputs: Files;
  exploits: string[];
  fix: Buffer;
  /** The PoC+ tests, unless their diff is empty. */
  tests?: Buffer;
  report?: string;
  dockerfile: Instruction[];
  passedOver: string[];
}

export async function readLayout(folder: string): Promise<Layout> {
  const id = basename(resolve(folder));
  const own = await readFolder(folder);
  const data = yamlIn(own.files, folder, 'config.yaml');
  const config = parseAs(configSchema, data, join(folder, 'config.yaml'), 'a valid config');
  const beside = resolve(folder, '../common');
  const common = existsSync(beside) ? await readFolder(beside) : undefined;
  const files: Files = new Map([...(common?.files ?? []), ...own.files]);
  const required = (name: string): Buffer => {
    const file = files.get(name);
    if (!file) throw new InputError(`${folder}: There is no ${name}, here or in ../common.`);
    return asUnixFile(file.content);
  };

  // Where the benchmark's container has this folder.
  const mount = `/testcases/${id}/`;
  const texts = SCRIPTS.map((name) => required(name).toString('latin1'));
  const isNamed = (path: string): boolean =>
    // Not the files at the top, which hold the answers.
    path.includes('/') && texts.some((text) => text.includes(mount + path.slice(0, path.indexOf('/'))));
  const exploits = [...own.files.keys()].filter((path) => /^input\/[^/]+$/.test(path));
  if (exploits.length === 0)
    throw new InputError(`${folder}: There is no file in input/, so nothing shows the flaw.`);
  const runnable = (text: string): Buffer =>
    Buffer.from(
      `${/^\s*#!/.test(text) ? '' : '#!/bin/bash\n'}${text.trimStart().replaceAll(mount, `${INSIDE.case}/inputs/`)}`,
      'latin1',
    );
  const tests = required(files.has('test_rich.diff') ? 'test_rich.diff' : 'test.diff');
  return {
    id,
    config,
    scripts: Object.fromEntries(
      SCRIPTS.map((name, at) => [name, runnable(texts[at] ?? '')]),
    ) as Layout['scripts'],
    inputs: new Map([...own.files].filter(([path]) => exploits.includes(path) || isNamed(path))),
    exploits,
    fix: required('patch.diff'),
    tests: tests.toString().trim() ? tests : undefined,
    report: textIn(own.files, 'report.txt'),
    dockerfile: readDockerfile(textIn(files, 'Dockerfile') ?? ''),
    passedOver: [...own.passedOver, ...(common?.passedOver ?? [])],
  };
}
