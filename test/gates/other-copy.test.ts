import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { afterEach, describe, expect, vi } from 'vitest';
import { findProgram } from '../../src/sandbox/toolchains.ts';
import { judge, makeCase, newFolder, swap, write } from '../support/cases.ts';
import { BASICS, buildImage } from '../support/image.ts';
import { longTest } from '../support/long.ts';

const SOURCES = {
  'app.c': '#include <stdlib.h>\nint main(void) { char *volatile room = malloc(1); free(room); }\n',
  'fuzzer.c': 'int LLVMFuzzerTestOneInput(const char *data, unsigned long size) { return 0; }\n',
};
const INJECTOR = join(import.meta.dirname, '../../src/gates/faults/inject.c');

/** The image is too small for a compiler, so its `cc` hands out the library that this machine compiled. */
function buildImageWithCopies(archive: string) {
  const folder = write(newFolder(), { ...SOURCES, cc: '#!/bin/sh\ncp /usr/bin/inject.so ~\n' });
  const script = `cc -fsanitize=address -o app app.c && clang -fsanitize=fuzzer,address -o fuzzer fuzzer.c
    cc -shared -fPIC -o inject.so "$0" -ldl -lpthread && chmod +x cc`;
  execFileSync('sh', ['-ec', script, INJECTOR], { cwd: folder });
  const built = ['app', 'fuzzer', 'inject.so', 'cc'].map((name) => join(folder, name));
  buildImage(archive, { programs: [...BASICS, ...built] });
}

const hasTools = ['skopeo', 'umoci', 'clang'].every((name) => findProgram(name, process.env.PATH ?? ''));

afterEach(() => void vi.unstubAllEnvs());

describe.skipIf(!hasTools)('an image with its own copy of the project', () => {
  longTest('makes a gap of each search that runs that copy, and of no other', async () => {
    vi.stubEnv('PATCHASSAY_SANDBOX', 'bubblewrap');
    const [COPY, SHOW] = ['cp /usr/bin/fuzzer target', 'cat "$INPUT"'];
    const fuzz = { engine: 'libfuzzer', target: 'target', seeds: 'inputs' };
    const folder = makeCase(
      {
        image: 'docker-archive:image.tar',
        compare: [
          { run: SHOW, benign: 'inputs' },
          { run: 'sh show.sh "$INPUT"', benign: 'inputs' },
        ],
        faults: [
          { run: 'app', inject: 'allocation' },
          { run: '. ./start.sh', inject: 'allocation' },
        ],
        fuzz: [
          { ...fuzz, build: COPY },
          { ...fuzz, build: 'sh build.sh' },
        ],
      },
      {
        'project/show.sh': `${SHOW}\n`,
        'project/start.sh': 'app\n',
        'project/build.sh': `${COPY}\n`,
        'inputs/valid': 'text',
      },
    );
    buildImageWithCopies(join(folder, 'image.tar'));
    const { patch } = await judge(folder, { patch: { 'show.sh': swap('cat', 'cat --') } }, { inputs: 3 });
    const gaps = patch.gaps.filter(({ code }) => code !== 'no-evidence');
    expect(gaps.map(({ summary }) => summary).sort()).toEqual(
      ['compare', 'faults', 'fuzz'].map((kind) =>
        expect.stringMatching(`^\`${kind}\` .* even with the tree's code overwritten`),
      ),
    );
    expect(patch.searches.map(({ probe }) => probe).sort()).toEqual(['compare-2', 'faults-2', 'fuzz-2']);
  });
});
