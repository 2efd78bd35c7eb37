// Outside the sandbox, tests run in a checkout: plain folders, on one file system, with a history.
import { lstatSync } from 'node:fs';
import { join } from 'node:path';
import { UNTRACKED_FOLDERS } from '../../languages/files.ts';
import { AREAS, copiedLayer } from '../../sandbox/layers.ts';
import { INSIDE, type Layer } from '../../sandbox/sandbox.ts';
import { succeeded } from '../../workspace/endings.ts';
import { runOwnCommand } from '../../workspace/lay.ts';
import type { Workspace } from '../../workspace/workspace.ts';

const COPY = '.checkout';
const TEMP = '.git/tmp';

/** A folder for temporary files on the tree's own file system, where neither git nor a runner looks. */
export const TEMP_IN_CHECKOUT = `${INSIDE.tree}/${TEMP}`;

// Inside the sandbox, where the layers are one view, and no link can steer a write on the host.
// A build may have left programs or git's settings in the home folder, so neither is used.
const SCRIPT = `export PATH=\${PATH#*:} HOME=/tmp
copy=${INSIDE.home}/${COPY}
rm -rf $copy && mkdir -p $copy/home && cp -a ${INSIDE.tree} $copy/tree || exit
find ${INSIDE.home} -mindepth 1 -maxdepth 1 ! -name ${COPY} -exec cp -a -t $copy/home -- {} + || exit
cd $copy/tree || exit
if [ ! -e .git ] && git init -q --template= .; then
  mkdir .git/info && printf '%s\\n' ${UNTRACKED_FOLDERS.join(' ')} > .git/info/exclude
  git add -A
  git -c user.name=patchassay -c user.email=tests@patchassay.test -c gc.auto=0 -c maintenance.auto=false commit -qm Tree
fi
mkdir -p ${TEMP}`;

/** Whether some output tells of a rename or a link that failed between two file systems, or on an overlay. */
export const tellsOfCrossing = (text: string): boolean =>
  /EXDEV|cross-device link|CrossesDevices/i.test(text);

/** A full copy of a layer, with its files as the one commit of a repository. None if it cannot be copied. */
export async function checkOut(workspace: Workspace, layer: Layer): Promise<Layer | undefined> {
  const { ending, layer: made } = await runOwnCommand(workspace, layer, SCRIPT);
  const folder = join(made.folders.at(-1) as string, 'home', COPY);
  // The host reads these next, and must follow no link.
  const isPlain = (path: string): boolean =>
    lstatSync(join(folder, path), { throwIfNoEntry: false })?.isDirectory() === true;
  return succeeded(ending) && ['.', ...AREAS].every(isPlain) ? copiedLayer(folder) : undefined;
}
