import { readFileSync } from 'node:fs';
import { readLcov } from '../common/lcov.ts';
import type { Meter } from '../common/meter.ts';
import { onImportPath } from './import-path.ts';

const HOOK = new URL('./sitecustomize.py', import.meta.url);

/** coverage.py, started in every Python process by a `sitecustomize` module. */
export const coveragePy: Meter = {
  tool: 'coverage.py',
  sources: /\.py$/,
  isCompiledIn: false,
  // A machine that has it already needs no registry.
  install: `cd && mkdir lib && {
  python3 -I -c 'import coverage, shutil; shutil.copytree(coverage.__path__[0], "lib/coverage")' 2>/dev/null ||
  python3 -I -m pip install --quiet --disable-pip-version-check --only-binary :all: --no-deps --target lib 'coverage>=7,<8'
}`,
  instrument({ folder, tree, reports, lastCall, files }) {
    const job = {
      library: `${folder}/lib`,
      reports,
      lastCall,
      files: files.map((path) => `${tree}/${path}`),
    };
    return {
      files: {
        'python/sitecustomize.py': readFileSync(HOOK, 'utf8'),
        'python/job.json': JSON.stringify(job),
      },
      ...onImportPath(`${folder}/python`),
    };
  },
  extension: '.py.lcov',
  read: readLcov,
};
