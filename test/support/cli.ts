import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { ROOT } from './cases.ts';

export const MAIN = join(ROOT, 'dist/cli/main.js');

const { NODE_EXTRA_CA_CERTS, SSL_CERT_FILE } = process.env;

/** Node would parse this file at every start. Only npm needs it, for downloads, so only npm is told. */
export const QUICK_START: Record<string, string> =
  NODE_EXTRA_CA_CERTS && NODE_EXTRA_CA_CERTS === SSL_CERT_FILE
    ? { NODE_EXTRA_CA_CERTS: '', npm_config_cafile: NODE_EXTRA_CA_CERTS }
    : {};

export interface Options {
  cwd?: string;
  env?: Record<string, string>;
  input?: string;
}

export function run(program: string, args: string[], { cwd, env, input = '' }: Options = {}) {
  return new Promise<{ status: number | string; stdout: string; stderr: string }>((resolve) => {
    const options = { cwd, env: { ...process.env, ...env }, maxBuffer: 2 ** 28 };
    const child = execFile(program, args, options, (error, stdout, stderr) =>
      resolve({ status: error?.code ?? error?.signal ?? 0, stdout, stderr }),
    );
    child.stdin?.on('error', () => {}).end(input);
  });
}

/** Runs the built command line. */
export const patchassay = (args: string[], options?: Options) =>
  run(process.execPath, [MAIN, ...args], { ...options, env: { ...QUICK_START, ...options?.env } });

export const jsonLines = (text: string) =>
  text
    .trimEnd()
    .split('\n')
    .map((line) => JSON.parse(line));
