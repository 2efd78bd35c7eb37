import { CONTROL_FD, launcherArguments, PREPARE, SERVICES_FD } from '../launcher.ts';
import { ANSWER_FD, CONVERSATION_FD, type SandboxRequest } from '../sandbox.ts';

/**
 * The first program inside a sandbox: it sets limits, starts the services and becomes the command.
 * It waits for the supervisor's word first: if that died while the sandbox was starting, nothing runs.
 */
export function launcherCommand(request: SandboxRequest): string[] {
  const { processes } = request.limits;
  // Set in here, the process limit counts this sandbox's processes and none of the user's others. Dash calls it -p.
  const script = `
tell() { echo "$1" >&${CONTROL_FD}; }
mourn() { tell "died $1"; }
tell waiting && read -r __go <&${CONTROL_FD} || exit 125
ulimit -u ${processes} 2>/dev/null || ulimit -p ${processes} || exit 125
${PREPARE}
tell started
exec /bin/sh -c "$__command" sh ${CONTROL_FD}>&- ${SERVICES_FD}>&- ${request.converse ? `${ANSWER_FD}>&${CONVERSATION_FD}` : ''}`;
  return ['/bin/sh', '-c', script, 'launcher', ...launcherArguments(request)];
}
