import { CONTROL_FD, environmentOf, launcherArguments, PREPARE, SERVICES_FD } from '../launcher.ts';
import { ANSWER_FD, CONVERSATION_FD, type SandboxRequest } from '../sandbox.ts';

export const SERVICES_LOG = '/sandbox/services.log';
/** Is written to once the kernel has killed a process for want of memory. Podman does not always report that. */
export const MEMORY_ALARM = '/sandbox/out-of-memory';

// The kernel's limit on one argument or variable.
const LONGEST_WORD = 2 ** 17 - 1;
const [INPUT, ERRORS] = [5, 6];
// Open until the command starts. The control descriptor would not do: it is closed during each readiness check.
const STARTING = 7;
const OWN_CLOSED = `${SERVICES_FD}>&- ${INPUT}<&- ${ERRORS}>&-`;

// Where files fill the memory, no process is large, and the kernel might kill the one that must tell of it.
const FIRST_TO_DIE = 'echo 1000 > /proc/self/oom_score_adj';

// Version 2's file, then version 1's. It starts no process, since there may be no room for one.
const CHECK_MEMORY = `check_memory() {
  for __file in /sys/fs/cgroup/memory.events /sys/fs/cgroup/memory/memory.oom_control; do
    [ ! -e $__file ] || while read -r __name __count; do
      [ "$__name" != oom_kill ] || [ "$__count" = 0 ] || echo >> ${MEMORY_ALARM}
    done < $__file
  done
}`;

/**
 * The container's first process. An engine carries three streams and no more. So the launcher speaks on standard
 * output until the command starts, services write to a file, and a conversation takes the place of standard input
 * and output. The command is its child, since a first process ignores the signals that it has no handler for.
 */
export function launcherScript({ services = [], converse }: SandboxRequest): string {
  const streams = converse ? `${CONVERSATION_FD}<&${INPUT} ${ANSWER_FD}>&1 >&${ERRORS}` : '';
  return `exec ${CONTROL_FD}>&1 ${INPUT}<&0 ${ERRORS}>&2 ${STARTING}</dev/null </dev/null ${services.length > 0 ? `${SERVICES_FD}>>${SERVICES_LOG}` : ''}
__newline='
'
tell() { echo "$1"; }
tell_died() { [ ! -e /proc/$$/fd/${STARTING} ] || tell "died $1"; }
tell waiting && IFS= read -r __orders <&${INPUT} || exit 125
${CHECK_MEMORY}
while command -p sleep 0.2; do check_memory; done >/dev/null 2>&1 &
eval "$__orders"
${PREPARE}
exec ${CONTROL_FD}>&- ${STARTING}<&- 2>/dev/null
tell started
(${FIRST_TO_DIE}; exec /bin/sh -c "$__command" sh ${streams} 2>&${ERRORS} ${OWN_CLOSED})
__status=$?
check_memory
exit $__status`;
}

function oneLineWord(word: string): string {
  if (word.includes('\0')) throw new Error('a variable or path holds a NUL');
  if (Buffer.byteLength(word) > LONGEST_WORD) throw new Error('a command or variable is too long');
  return `'${word.replaceAll("'", "'\\''").replaceAll('\n', `'"$__newline"'`)}'`;
}

/** The line that the launcher waits for. As flags, the variables would show in `ps` and in the engine's records. */
export function ordersFor(request: SandboxRequest, imageEnv: Record<string, string>): string {
  const variables = environmentOf(request, imageEnv)
    // A shell can set no other.
    .filter(([name]) => /^[A-Za-z_]\w*$/.test(name))
    .map(([name, value]) => oneLineWord(`${name}=${value}`));
  return `export ${variables.join(' ')}; set -- ${launcherArguments(request).map(oneLineWord).join(' ')}\n`;
}
