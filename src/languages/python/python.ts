import type { Language } from '../common/language.ts';
import { crashes } from './crashes.ts';
import { pyproject, requirements, setupCfg, setupPy } from './manifests.ts';
import { markEnd, plantFailure } from './plant.ts';
import { runtime } from './runtime.ts';

// `python -m pytest` imports from the current folder first.
const RUNNER_MODULES = '{pytest,_pytest,pluggy,unittest}';

export const python: Language = {
  name: 'python',
  extensions: ['.py'],
  protection: {
    discoversTests: true,
    tests: ['**/{test_*,*_test,tests}.py', 'test.py', 'testing/**'],
    isTestProgram: (isHinted, read) =>
      isHinted && /^(assert |def test_\w*\(\))|\bunittest\.main\((verbosity=\d)?\)/m.test(read()),
    runnerFiles: [
      '**/{conftest,noxfile,sitecustomize,usercustomize}.py',
      '**/{,.}pytest.{ini,toml}',
      '**/{tox.ini,.coveragerc}',
      // Compiled files are loaded in place of the source that we restored.
      '**/*.pyc',
      '{,*/}*.pth',
      '{,*/}*.{dist-info,egg-info}/entry_points.txt',
      `${RUNNER_MODULES}.py`,
      `${RUNNER_MODULES}/**`,
    ],
    manifests: [pyproject, setupCfg, setupPy, requirements],
    plantFailure,
    markEnd,
  },
  runtime,
  crashes,
};
