import { readFileSync } from 'node:fs';
import type { NoSandbox } from '../sandbox.ts';

function kernelSetting(name: string): string | undefined {
  try {
    return readFileSync(`/proc/sys/${name.replaceAll('.', '/')}`, 'utf8').trim();
  } catch {
    return undefined;
  }
}

export function explainMissing(): NoSandbox {
  return process.platform === 'linux'
    ? {
        problem:
          'There is no sandbox: bubblewrap (bwrap) is not on the PATH, and no container engine answers.',
        cure: 'Install it: `sudo apt-get install bubblewrap`, or `sudo dnf install bubblewrap`. Or start Docker or Podman.',
      }
    : {
        problem: `There is no sandbox: no container engine answers, and bubblewrap does not run on ${process.platform}.`,
        cure: 'Start Docker or Podman. On Windows, run patchassay under WSL 2.',
      };
}

export function explainFailure(reason: string, hasImage: boolean): NoSandbox {
  const problem = `There is no sandbox: bubblewrap cannot start here (${reason}).`;
  const switches = [
    { name: 'kernel.apparmor_restrict_unprivileged_userns', blocks: '1', allows: '0' },
    { name: 'kernel.unprivileged_userns_clone', blocks: '0', allows: '1' },
    { name: 'user.max_user_namespaces', blocks: '0', allows: '15000' },
  ];
  const blocking = switches.find(({ name, blocks }) => kernelSetting(name) === blocks);
  if (blocking) {
    return {
      problem,
      cure: `User namespaces are restricted. Allow them: \`sudo sysctl -w ${blocking.name}=${blocking.allows}\`.`,
    };
  }
  if (hasImage && !/namespace/i.test(reason))
    return { problem, cure: "The image needs sh, coreutils and findutils, for this machine's processor." };
  return {
    problem,
    cure: 'It needs user namespaces, bubblewrap 0.5 or later and util-linux. Most containers forbid user namespaces: run on the host or in a virtual machine, or set PATCHASSAY_SANDBOX to docker or podman.',
  };
}
