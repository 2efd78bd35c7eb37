import { readFileSync } from 'node:fs';
import { runProgram } from '../folders.ts';
import type { NoSandbox } from '../sandbox.ts';
import { findProgram } from '../toolchains.ts';

export const ENGINE_NAMES = ['docker', 'podman'] as const;
export type EngineName = (typeof ENGINE_NAMES)[number];

const ANSWER_TIMEOUT_MS = 20_000;

export interface Engine {
  name: EngineName;
  program: string;
  version: string;
  /** Whether containers get a user namespace of the caller's. */
  rootless: boolean;
  /** Whether it filters system calls only on request, as Docker Desktop does. */
  isUnconfined?: boolean;
}

function ownLimit(name: string, most: number): string {
  const hard = new RegExp(`^Max ${name} +\\S+ +(\\d+)`, 'm').exec(
    readFileSync('/proc/self/limits', 'utf8'),
  )?.[1];
  const limit = Math.min(Number(hard ?? most), most);
  return `${limit}:${limit}`;
}

/** What every container of this engine needs. */
export function engineArguments({ name, rootless, isUnconfined }: Engine): string[] {
  // As root, Podman asks for more than its own hard limits, which a root without CAP_SYS_RESOURCE is refused.
  if (name === 'podman' && !rootless && process.platform === 'linux')
    return [
      `--ulimit=nofile=${ownLimit('open files', 2 ** 20)}`,
      `--ulimit=nproc=${ownLimit('processes', 2 ** 15)}`,
    ];
  // Only where it is needed: older clients take the name for a file's, and a daemon's own profile may be stricter.
  return isUnconfined ? ['--security-opt=seccomp=builtin'] : [];
}

/** What we read of `info`: Docker's keys, then Podman's. */
interface Info {
  ServerVersion?: string;
  ServerErrors?: string[];
  SecurityOptions?: string[];
  version?: { Version?: string };
  host?: { security?: { rootless?: boolean } };
}

/** Asks an engine what it is. A `docker` may well be Podman under that name. */
export async function findEngine(name: EngineName): Promise<Engine | NoSandbox> {
  const unusable = (why: string, cure: string): NoSandbox => ({
    problem: `There is no sandbox: ${name} ${why}.`,
    cure,
  });
  const program = findProgram(name, process.env.PATH ?? '');
  if (!program) return unusable('is not on the PATH', 'Install it.');
  const options = { cwd: '/', timeout: ANSWER_TIMEOUT_MS };
  const info = await runProgram(program, ['info', '--format', '{{json .}}'], options)
    .then(({ stdout }) => JSON.parse(stdout) as Info)
    .catch((error: Error & { stderr?: string }): Info => ({ ServerErrors: [error.stderr || error.message] }));

  if (info.version?.Version) {
    const rootless = info.host?.security?.rootless === true;
    return { name: 'podman', program, version: info.version.Version, rootless };
  }
  if (!info.ServerVersion) {
    const reason = info.ServerErrors?.[0]?.trim().split('\n').at(-1) ?? 'it gave no version';
    return unusable(`does not answer (${reason})`, `Start it, and see that \`${name} info\` works.`);
  }
  // There, only the container's root is the caller, so no other user could write the tree.
  if (info.SecurityOptions?.some((option) => /^name=(rootless|userns)\b/.test(option)))
    return unusable('remaps users', 'Use Podman, or a Docker with neither rootless mode nor `userns-remap`.');
  const isUnconfined = info.SecurityOptions?.includes('name=seccomp,profile=unconfined');
  return { name: 'docker', program, version: info.ServerVersion, rootless: false, isUnconfined };
}
