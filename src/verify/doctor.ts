import { join } from 'node:path';
import { gcov } from '../languages/c/coverage.ts';
import type { Meter } from '../languages/common/meter.ts';
import { llvmCov } from '../languages/rust/coverage.ts';
import { LIBFUZZER, TOOLCHAINS, type Toolchain } from '../languages/toolchains.ts';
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

const ok = (name: string, detail: string): Diagnosis => ({ name, status: 'ok', detail });
const limited = (name: string, detail: string, cure?: string): Diagnosis => ({
  name,
  status: 'limited',
  detail,
  cure,
});

const ASAN_TRIAL = `printf '%s' 'void *malloc(unsigned long); int main(void) { volatile char *p = malloc(1); return p[1]; }' > trial.c &&
cc -w -fsanitize=address trial.c -o trial && ./trial 2>&1 | head -n 20`;

const LIBFUZZER_TRIAL = `echo 'int LLVMFuzzerTestOneInput(const char *data, unsigned long size) { return 0; }' > trial.c &&
clang -fsanitize=fuzzer,address trial.c -o trial && ./trial -runs=2 2>&1`;

function diagnoseIsolation({ name, isolation }: Sandbox): Diagnosis[] {
  if (name !== 'bubblewrap') {
    return [
      ok('sandbox', `${name} ${isolation.version}`),
      ok('image', `${isolation.image}. For other toolchains, set PATCHASSAY_IMAGE or a case's \`image\``),
      limited(
        'layers',
        'every run copies the tree and starts a container, which is slow',
        'On Linux, use bubblewrap.',
      ),
    ];
  }
  const newer = 'Install bubblewrap 0.11 or later, and keep PATCHASSAY_CACHE off overlay file systems.';
  return [
    ok('sandbox', `${name} ${isolation.version}`),
    isolation.layers === 'overlay'
      ? ok('layers', 'overlays')
      : limited('layers', 'every run copies the tree, which is slow for a large one', newer),
    ok(
      'memory limit',
      isolation.memory === 'cgroup'
        ? 'held by a cgroup'
        : 'polled, so a fast allocation can overshoot for a moment. For a cgroup, run it in a systemd login, or in a service with Delegate=yes',
    ),
    ...(isolation.nestedNamespaces === 'refused'
      ? []
      : [
          limited(
            'hardening',
            'sandboxed code can make user namespaces, and /tmp has no size limit',
            'Install bubblewrap 0.8 or later.',
          ),
        ]),
  ];
}

async function diagnoseCoverage(
  sandbox: Sandbox,
  scratch: string,
  language: string,
  { tool, inquiry }: Meter,
): Promise<Diagnosis> {
  const command = `answer=$(${inquiry}\n) || echo "$answer" | tail -n 1`;
  const lack = (await runAlone(sandbox, command, join(scratch, tool))).trim();
  const name = `${language} coverage`;
  return lack ? limited(name, 'is unknown under --strength', lack) : ok(name, tool);
}

async function diagnoseToolchains(sandbox: Sandbox, scratch: string): Promise<Diagnosis[]> {
  const versions = await askVersions(sandbox, join(scratch, 'versions'));
  const lacking = ({ name, cure }: Toolchain): Diagnosis =>
    limited(name, 'does not run in the sandbox. Only cases that use it need it', cure);
  const found = TOOLCHAINS.filter(({ version }) => version).map((toolchain) => {
    const version = versions[toolchain.name];
    return version ? ok(toolchain.name, version) : lacking(toolchain);
  });
  const fuzzes = (await runAlone(sandbox, LIBFUZZER_TRIAL, join(scratch, 'fuzzer'))).includes('Done 2 runs');
  found.push(fuzzes ? ok(LIBFUZZER.name, 'runs a trial target') : lacking(LIBFUZZER));
  const pytest = /pytest (\S+)/.exec(
    await runAlone(sandbox, 'python3 -m pytest --version', join(scratch, 'pytest')),
  )?.[1];
  found.push(
    pytest
      ? ok('pytest', pytest)
      : limited(
          'pytest',
          'is not installed',
          "Install it in the case's `setup`, or: sudo apt-get install python3-pytest",
        ),
  );
  if (versions.cargo) found.push(await diagnoseCoverage(sandbox, scratch, 'Rust', llvmCov));
  if (!versions.cc) return found;
  found.push(await diagnoseCoverage(sandbox, scratch, 'C', gcov));
  const ccache = /ccache version (\S+)/.exec(
    await runAlone(sandbox, 'ccache --version', join(scratch, 'ccache')),
  );
  const slow = 'is not installed, so each patch to a C project compiles all of it';
  found.push(ccache ? ok('ccache', ccache[1] ?? '') : limited('ccache', slow, 'sudo apt-get install ccache'));
  const catches = (await runAlone(sandbox, ASAN_TRIAL, join(scratch, 'asan'))).includes(
    'heap-buffer-overflow',
  );
  const cure =
    "Install your compiler's sanitizer runtime. If that is there: sudo sysctl -w vm.mmap_rnd_bits=28";
  return [
    ...found,
    catches
      ? ok('AddressSanitizer', 'catches a trial overflow')
      : limited('AddressSanitizer', 'misses a trial overflow', cure),
  ];
}

const diagnoseLock = (): Diagnosis[] =>
  process.platform !== 'linux' || findProgram('flock', `${SYSTEM_PATH}:${process.env.PATH}`)
    ? []
    : [
        limited(
          'flock',
          'is not installed, and `bench` locks its results with it',
          'sudo apt-get install util-linux',
        ),
      ];

/** Tries everything that a run depends on, the way a run would use it. */
export function doctor(): Promise<Diagnosis[]> {
  return withScratch(async ({ cache, scratch }) => {
    const git = await runProgram('git', ['--version']).then(
      ({ stdout }) => ok('git', stdout.trim().replace('git version ', '')),
      (): Diagnosis => ({
        name: 'git',
        status: 'missing',
        detail: 'is not on the PATH, and applies every patch',
        cure: 'sudo apt-get install git',
      }),
    );
    const places = [...diagnoseLock(), ok('store', locateStore()), ok('cache', cache)];
    const sandbox = await openSandbox({ cache, scratch });
    if ('problem' in sandbox)
      return [
        { name: 'sandbox', status: 'missing', detail: sandbox.problem, cure: sandbox.cure || undefined },
        git,
        ...places,
      ];
    return [...diagnoseIsolation(sandbox), git, ...(await diagnoseToolchains(sandbox, scratch)), ...places];
  });
}
