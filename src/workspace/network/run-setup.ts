import { once } from 'node:events';
import { mkdir } from 'node:fs/promises';
import { type AddressInfo, createServer } from 'node:net';
import { join } from 'node:path';
import { removeFolder } from '../../sandbox/folders.ts';
import { type Access, type Destination, guardedAddresses } from '../../sandbox/network/access.ts';
import { isLoopbackName } from '../../sandbox/network/addresses.ts';
import { INSIDE, type Layer } from '../../sandbox/sandbox.ts';
import { CARGO_SETTINGS_FOLDER, withCratesRefiled } from '../cargo-settings.ts';
import { readNetworkSettings, redact, registries } from '../network-settings.ts';
import { readPlainFile } from '../plan.ts';
import { runStep, type StepResult, type Workspace } from '../workspace.ts';
import { allowedHosts, readAccess } from './read-access.ts';
import { prepareRelay } from './start-relay.ts';
import { withNetworkSettings, writeNetworkSettings } from './write-settings.ts';

// Below the ports that the kernel hands out, and none that a project's own server is likely to want.
const PROXY_PORT = 28_613;
const FIRST_OPEN_PORT = 1024;

/** For the key of whatever `runSetup` makes. Entries made with no forwarder may hold a token, and never match it. */
export const networkKey = (): unknown => ['forwarded', registries(readNetworkSettings()), allowedHosts()];

/** Cargo, uv and Poetry hold a registry's address against their lockfile's, so a stand-in would not do. */
const isInLockfile = ({ source }: Workspace, text: string): boolean =>
  [...source.files].some(
    (path) =>
      /\.lock$|(^|\/)\.cargo\/config/.test(path) && readPlainFile(join(source.folder, path)).includes(text),
  );

/** Whether the relay is sure to get a port of its own for each of these, so that no client needs the proxy to reach it. */
const isRelayed = (local: Destination[]): boolean =>
  local.every(
    ({ hostname, port = 0 }) =>
      ['localhost', '127.0.0.1'].includes(hostname) &&
      port >= FIRST_OPEN_PORT &&
      local.every((other) => other.port !== port || other.hostname === hostname),
  );

async function freePort(): Promise<number> {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  await once(server.close(), 'close');
  return port;
}

/** Only where a registry has a login, since all other TLS passes through unread. */
async function certifyRegistries(access: Access) {
  const hosts = guardedAddresses(access).flatMap((url) => (url.protocol === 'https:' ? url.hostname : []));
  if (hosts.length === 0) return undefined;
  const { certify, javaTrustStore } = await import('../../sandbox/network/certificates.ts');
  const { authority, identity } = await certify(hosts);
  const trusted = [authority, ...access.authorities];
  return { identity, trust: { pem: `${trusted.join('\n')}\n`, java: javaTrustStore(trusted) } };
}

/** Runs `setup`, or another step that downloads. Its only way out is the forwarder, which holds the user's logins. */
export async function runSetup(
  workspace: Workspace,
  command: string,
  layer: Layer,
  { isPublicOnly }: Pick<Access, 'isPublicOnly'> = {},
): Promise<StepResult> {
  const { access, shown } = readAccess(readNetworkSettings(), (text) => isInLockfile(workspace, text));
  const { serveNetwork } = await import('../../sandbox/network/forwarder.ts');
  const sharesNetwork = access.allowed === 'all';
  const local =
    access.allowed === 'all' ? [] : access.allowed.filter(({ hostname }) => isLoopbackName(hostname));
  const port = sharesNetwork ? await freePort() : PROXY_PORT;
  const certified = await certifyRegistries(access);
  const folder = workspace.newPath();
  const input = join(folder, 'input');
  await mkdir(folder);
  try {
    const entrance = { port, ownsLoopback: !sharesNetwork && isRelayed(local), trust: certified?.trust };
    const env = await writeNetworkSettings(shown, entrance, input);
    const ports = new Set(local.flatMap((each) => (each.port ? `${each.hostname}:${each.port}` : [])));
    const relay = await prepareRelay(workspace.sandbox, input, join(folder, 'trials'), [
      String(port),
      ...ports,
    ]);
    let serving: Promise<string[]> | undefined;
    const result = await runStep(workspace, {
      command: `${relay}; ${withNetworkSettings(withCratesRefiled(command))}`,
      layer,
      env: {
        ...env,
        JAVA_TOOL_OPTIONS: `${workspace.case.env.JAVA_TOOL_OPTIONS ?? ''} ${env.JAVA_TOOL_OPTIONS}`.trim(),
        // The system's Python is read-only in the sandbox, so Debian's guard of it protects nothing.
        PIP_BREAK_SYSTEM_PACKAGES: '1',
      },
      mounts: [
        { source: input, target: INSIDE.input },
        { source: join(input, 'cargo'), target: CARGO_SETTINGS_FOLDER },
      ],
      network: sharesNetwork,
      downloads: true,
      converse(channel) {
        serving = serveNetwork(channel, { ...access, isPublicOnly }, certified?.identity);
      },
    });
    const notes = ((await serving) ?? []).map((note) => `${note}\n`).join('');
    // Reports get published, and a private registry's address is the user's own business.
    return { ...result, stdout: '', stderr: '', transcript: redact(result.transcript + notes, shown) };
  } finally {
    await removeFolder(folder);
  }
}
