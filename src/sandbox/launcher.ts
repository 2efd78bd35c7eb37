import { ANSWER_FD, CONVERSATION_FD, INSIDE, type SandboxRequest } from './sandbox.ts';

/** File descriptors that the launcher has. The command itself gets neither. */
export const CONTROL_FD = 3;
export const SERVICES_FD = 4;

export const SANDBOX_UID = 1000;
export const HOSTNAME = 'sandbox';

export const SCRATCH_FOLDERS = ['/tmp', '/var/tmp', '/dev/shm'];

/** What each of them holds. A tmpfs is memory too. */
export const scratchBytes = ({ limits }: SandboxRequest): number =>
  Math.min(limits.diskBytes, limits.memoryBytes);

const FILE_BLOCK_BYTES = 512;

/**
 * The part of every launcher that readies a run, from `launcherArguments`. It shares the command's environment,
 * so it relies on no PATH and its own variables have odd names.
 */
export const PREPARE = `
aside() { /bin/sh -c "$1" >&${SERVICES_FD} 2>&1 ${CONTROL_FD}>&- ${SERVICES_FD}>&- ${CONVERSATION_FD}>&- ${ANSWER_FD}>&-; }
ulimit -c 0 && ulimit -f "$1" || exit 125
cd "$2" || { tell started; exit 127; }
umask 022
__command=$3
shift 3
__index=0
while [ $# -gt 0 ]; do
  tell "service $__index"
  { aside "$1" || tell_died "$__index"; } &
  until aside "$2"; do command -p sleep 0.05; done
  __index=$((__index + 1))
  shift 2
done`;

export function launcherArguments({ limits, workdir, command, services = [] }: SandboxRequest): string[] {
  return [
    String(Math.ceil(limits.diskBytes / FILE_BLOCK_BYTES)),
    `${INSIDE.tree}/${workdir ?? '.'}`,
    command,
    ...services.flatMap(({ run, ready }) => [run, ready]),
  ];
}

/** @param system The PATH of the toolchains or the image, and the image's other variables. */
export function environmentOf(request: SandboxRequest, system: Record<string, string>): [string, string][] {
  return Object.entries({
    LANG: 'C.UTF-8',
    TZ: 'UTC',
    ...system,
    PATH: `${INSIDE.home}/.local/bin:${system.PATH}`,
    HOME: INSIDE.home,
    USER: 'sandbox',
    LOGNAME: 'sandbox',
    ...request.env,
  });
}

export function accountFiles(user: number, group: number): Record<string, string> {
  return {
    passwd: `root:x:0:0::/root:/bin/sh\nsandbox:x:${user}:${group}::${INSIDE.home}:/bin/sh\n`,
    group: `root:x:0:\nsandbox:x:${group}:\n`,
  };
}
