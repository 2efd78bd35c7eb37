import type { Manifest } from '../common/protection.ts';
import { tomlManifest } from '../common/toml.ts';

const RUNNER_TABLES = [
  ['tool', 'pytest'],
  ['tool', 'coverage'],
  ['tool', 'tox'],
  ['project', 'entry-points', 'pytest11'],
];
const DEPENDENCY_TABLES = [
  ['build-system', 'requires'],
  ['dependency-groups'],
  ['project', 'dependencies'],
  ['project', 'optional-dependencies'],
  ['tool', 'poetry', 'dependencies'],
  ['tool', 'poetry', 'group'],
];
const RUNNER_SECTION = /^\[(tool:pytest|pytest|coverage:.*|tox:.*|testenv.*)\]/;

export const pyproject = tomlManifest('**/pyproject.toml', RUNNER_TABLES, DEPENDENCY_TABLES);

function splitSections(text: string): { runner: string; product: string } {
  const sections = text.split(/^(?=\[)/m).map((section) => `${section.trimEnd()}\n\n`);
  return {
    runner: sections.filter((section) => RUNNER_SECTION.test(section)).join(''),
    product: sections.filter((section) => !RUNNER_SECTION.test(section)).join(''),
  };
}

export const setupCfg: Manifest = {
  files: ['**/setup.cfg'],
  restoreRunnerKeys(baseText, patchedText) {
    const [base, patched] = [splitSections(baseText), splitSections(patchedText)];
    return base.runner === patched.runner ? patchedText : patched.product + base.runner;
  },
  dependencies: (text) => text.match(/^(install|setup|tests)_requires?\b.*(\r?\n[ \t].*)*/gm) ?? [],
};

export const setupPy: Manifest = {
  files: ['**/setup.py'],
  dependencies: (text) =>
    text.replace(/\s+/g, '').match(/(install|setup|tests|extras)_requires?=[^\]}]{0,4000}/g) ?? [],
};

/** Without comments and blank lines. */
export const requirementLines = (text: string): string[] =>
  text
    .split(/\r?\n/)
    .map((line) => line.replace(/(^|\s)#.*/, '').trim())
    .filter(Boolean);

export const requirements: Manifest = {
  files: ['**/{requirements,constraints}*.{txt,in}', '**/requirements/*.txt', '**/{uv,poetry,Pipfile}.lock'],
  dependencies: requirementLines,
};
