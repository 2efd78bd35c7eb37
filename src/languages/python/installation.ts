import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import type { Installation } from '../../sandbox/toolchains.ts';

const VENV_PARTS = ['pyvenv.cfg', 'bin', 'lib', 'lib64', 'include', 'share'];
const VENV_MARKS = ['.gitignore', '.lock', 'CACHEDIR.TAG'];

/** A virtual environment may have been made in a project's own folder, beside its keys and its `.git`. */
function ownParts(root: string): string[] | undefined {
  if (!existsSync(join(root, 'pyvenv.cfg'))) return undefined;
  const isBare = readdirSync(root).every((name) => VENV_PARTS.includes(name) || VENV_MARKS.includes(name));
  return isBare ? undefined : VENV_PARTS;
}

export const installation: Installation = {
  programs: [
    { name: 'python3', askRoots: ['-I', '-c', 'import sys; print(sys.prefix); print(sys.base_prefix)'] },
  ],
  ownParts,
  inEtc: [/^python3[.\d]*$/],
  secretFiles: [
    ...['pip.conf', 'etc/pip.conf', 'uv.toml'],
    // People export keys in these. A virtual environment's `bin` may be shown by itself.
    ...['bin/activate', 'bin/postactivate', 'activate', 'postactivate'],
    ...['condarc', '.condarc', '.mambarc', 'pkgs/urls.txt'],
  ],
  secretFolders: ['conda-meta', 'condarc.d', 'etc/conda'],
};
