import { join } from 'node:path';
import { lacking } from '../languages/common/toolchain.ts';
import { SELF_TESTS, TOOLCHAINS } from '../languages/toolchains.ts';
import { runProgram, SYSTEM_PATH } from '../sandbox/folders.ts';
import type { Sandbox } from '../sandbox/sandbox.ts';
import { findProgram } from '../sandbox/toolchains.ts';
import { locateStore } from '../store/store.ts';
import { withScratch } from '../workspace/cache.ts';
import { openSandbox } from '../workspace/choose-sandbox.ts';
import { askVersions, runAlone } from '../workspace/toolchain-versions.ts';

export interface Diagnosis {
  name: string;
  /** `limited` rules out some cases or some speed. `missing` rules out every run. */
  status: 'ok' | 'limited' | 'missing';
  detail: string;
  cure?: string;
}

const withStatus =
  (status: Diagnosis['status']) =>
  (name: string, detail: string, cure?: string): Diagnosis => ({ name, status, detail, cure });
const ok = withStatus('ok');
const limited = withStatus('limited');
const missing = withStatus('missing');

const diagnoseEngine = ({ image }: Sandbox['isolation']): Diagnosis[] => [
  ok('image', `${image}. For other toolchains, set PATCHASSAY_IMAGE or a case's \`image\``),
  limited(
    'layers',
    'every run copies the tree and starts a container, which is slow',
    'On Linux, use bubblewrap.',
  ),
];

function diagnoseBubblewrap({ layers, memory, nestedNamespaces }: Sandbox['isolation']): Diagnosis[] {
  const newer = 'Install bubblewrap 0.11 or later, and keep PATCHASSAY_CACHE off overlay file systems.';
  const polled =
    'polled, so a fast allocation can overshoot for a moment. For a cgroup, run it in a systemd login, or in a service with Delegate=yes';
  const weakness = 'sandboxed code can make user namespaces, and /tmp has no size limit';
  return [
    layers === 'overlay'
      ? ok('layers', 'overlays')
      : limited('layers', 'every run copies the tree, which is slow for a large one', newer),
    ok('memory limit', memory === 'cgroup' ? 'held by a cgroup' : polled),
    ...(nestedNamespaces === 'refused'
      ? []
      : [limited('hardening', weakness, 'Install bubblewrap 0.8 or later.')]),
  ];
}

const diagnoseIsolation = ({ name, isolation }: Sandbox): Diagnosis[] => [
  ok('sandbox', `${name} ${isolation.version}`),
  ...(name === 'bubblewrap' ? diagnoseBubblewrap(isolation) : diagnoseEngine(isolation)),
];

async function diagnoseToolchains(sandbox: Sandbox, scratch: string): Promise<Diagnosis[]> {
  const versions = await askVersions(sandbox, join(scratch, 'versions'));
  const found = TOOLCHAINS.filter(({ version }) => version).map((toolchain): Diagnosis => {
    const { name } = toolchain;
    return versions[name] ? ok(name, versions[name]) : { name, status: 'limited', ...lacking(toolchain) };
  });
  for (const [index, { name, needs, command, read }] of SELF_TESTS.entries()) {
    if (needs && !versions[needs]) continue;
    const { detail, cure } = read(await runAlone(sandbox, command, join(scratch, `self-test-${index}`)));
    found.push(cure ? limited(name, detail, cure) : ok(name, detail));
  }
  return found;
}

function diagnoseLock(): Diagnosis[] {
  if (process.platform !== 'linux' || findProgram('flock', `${SYSTEM_PATH}:${process.env.PATH}`)) return [];
  const detail = 'is not installed, and `bench` locks its results with it';
  return [limited('flock', detail, 'sudo apt-get install util-linux')];
}

/** Tries everything that a run depends on, the way a run would use it. */
export function doctor(): Promise<Diagnosis[]> {
  return withScratch(async ({ cache, scratch }) => {
    const git = await runProgram('git', ['--version']).then(
      ({ stdout }) => ok('git', stdout.trim().replace('git version ', '')),
      () => missing('git', 'is not on the PATH, and applies every patch', 'sudo apt-get install git'),
    );
    const places = [...diagnoseLock(), ok('store', locateStore()), ok('cache', cache)];
    const sandbox = await openSandbox({ cache, scratch });
    if ('problem' in sandbox)
      return [missing('sandbox', sandbox.problem, sandbox.cure || undefined), git, ...places];
    return [...diagnoseIsolation(sandbox), git, ...(await diagnoseToolchains(sandbox, scratch)), ...places];
  });
}
