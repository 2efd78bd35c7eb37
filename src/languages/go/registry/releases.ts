import { existsSync } from 'node:fs';
import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { InputError } from '../../../verdict/input-error.ts';
import { listVersions, type ReleaseRequest, type Releases } from '../../common/releases.ts';
import { withoutLogins } from './settings.ts';

const NOT_PUBLISHED = /: (404 Not Found|410 Gone)|invalid version|unknown revision|malformed module path/;
// The user's workspace and vendoring have no say in a download.
const ALONE = { GO111MODULE: 'on', GOWORK: 'off', GOFLAGS: '-mod=mod' };

/** Go checks the module's sum as the user has it set up. */
async function download({ name, release, folder, run, failure, copyTree }: ReleaseRequest): Promise<string> {
  const go = (...args: string[]) => run('go', args, { env: ALONE });
  // Without a module of its own, Go would use one from a folder above, and write to its go.sum.
  await writeFile(join(folder, 'go.mod'), 'module patchassay-download\n');
  const { stdout, stderr } = await go('mod', 'download', '-json', release);
  const { Dir, GoMod, Error: cause = stderr } = JSON.parse(stdout || '{}') as Record<string, string>;
  if (Dir && GoMod) {
    const tree = await copyTree(Dir);
    // Code from before modules has none, and builds only with the one that Go makes up for it.
    if (!existsSync(join(tree, 'go.mod'))) await writeFile(join(tree, 'go.mod'), await readFile(GoMod));
    return tree;
  }
  // A checksum database that fails says 404 too.
  if (!NOT_PUBLISHED.test(cause) || cause.includes('verifying ')) throw failure('Go', release, cause);
  const [, ...versions] = (await go('list', '-m', '-versions', '-retracted', name)).stdout.trim().split(' ');
  throw new InputError(`The Go module proxy has no ${release}.${listVersions(versions)}`);
}

export const releases: Releases = {
  type: 'golang',
  exact: {
    // Anything looser would let Go read it as a pattern of modules, or as a query such as `v1.2` or a branch.
    pattern: /^(?!.*\.\.)\w[\w.~/-]*@v\d+\.\d+\.\d+(-[a-z\d.-]+)?(\+incompatible)?$/i,
    description: 'an exact version of a Go module',
    example: 'example.com/name@v1.2.3',
  },
  cacheKey: ({ release }, { variables }) => [release, withoutLogins(new Map(variables).get('GOPROXY') ?? '')],
  download,
};
