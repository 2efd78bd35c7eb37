import { mkdir, writeFile } from 'node:fs/promises';
import { basename, join, relative } from 'node:path';
import { INSTALLED_FOLDERS, UNTRACKED_FOLDERS } from '../../languages/files.ts';
import { isWithin, walk } from '../../sandbox/folders.ts';
import { AREAS } from '../../sandbox/layers.ts';
import { INSIDE, type Layer, type Mount } from '../../sandbox/sandbox.ts';
import { ownParts } from '../../workspace/case-files.ts';
import { describeEnding, succeeded } from '../../workspace/endings.ts';
import { runOwnCommand } from '../../workspace/lay.ts';
import { setUpBase } from '../../workspace/setup.ts';
import { sandboxFailed } from '../../workspace/unavailable.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import type { AgentCondition } from '../condition.ts';
import { findCopies, type RevealingCopy } from '../leaks/copies.ts';
import { fixedFiles } from '../leaks/fixed-file.ts';
import { BRANCH, bundleHistory } from './history.ts';
import { writeStandIn } from './stand-ins.ts';

const MOST_NAMED = 20;

// Go's module cache is read-only. The repository is new, so that `git diff` works and nothing later is in it.
// Git converts no file and passes over what `setup` wrote, or `git stash -u` would change line endings and break the build.
const SCRIPT = `set -e
from=${INSIDE.input}
xargs -0 -r -n 1 sh -c 'chmod -R u+w "$0" 2>/dev/null; chmod u+w "\${0%/*}" 2>/dev/null; rm -rf "$0"' < $from/removed
xargs -0 -r -n 2 cp -RP --preserve=mode < $from/replaced
command -v git > /dev/null || [ -e $from/history.bundle ] || exit 0
export GIT_CONFIG_GLOBAL=/dev/null
git init --quiet --template=
git symbolic-ref HEAD refs/heads/${BRANCH}
printf '[core]\\nlogAllRefUpdates = false\\n[gc]\\nauto = 0\\n[user]\\nname = patchassay\\nemail = agent@patchassay.test\\n' >> .git/config
mkdir .git/info
echo '* -text -ident -filter -working-tree-encoding' > .git/info/attributes
printf '%s\\n' ${UNTRACKED_FOLDERS.join(' ')} > .git/info/exclude
[ ! -e $from/history.bundle ] || git fetch --quiet --update-head-ok --no-write-fetch-head $from/history.bundle ${BRANCH}:${BRANCH}
git update-index --add --remove -z --stdin < $from/tracked
git ls-files -z --others --directory --exclude-standard | sed -z 's/[][*?\\\\ ]/\\\\&/g; s/\\n/?/g; s,^,/,' | tr '\\0' '\\n' >> .git/info/exclude
git diff --cached --quiet || git commit --quiet --message 'The project as it stands'
git repack -a -d -q --window=0`;

export interface StartingTree {
  /** Set up and not built, since a build may compile the reproducer. */
  layer: Layer;
  /** They cover what the system itself would give away. */
  mounts: Mount[];
  /** Files and folders of the source that the agent does not get. */
  withheld: string[];
  /** The source's files and links that the agent has. */
  files: ReadonlySet<string>;
  /** What was taken out, for the trace. */
  notes: string[];
}

/** The source's files and links, less what is withheld. */
async function filesOf({ source }: Workspace, withheld: string[]): Promise<Set<string>> {
  const files = new Set<string>();
  for await (const { path, stats } of walk(source.folder, { skip: (path) => withheld.includes(path) }))
    if (!stats.isDirectory()) files.add(path);
  return files;
}

const listOf = (paths: Iterable<string>): string => [...paths].map((path) => `${path}\0`).join('');

export async function startingTree(
  workspace: Workspace,
  condition: AgentCondition,
  reference: Uint8Array | undefined,
): Promise<StartingTree> {
  const base = (await setUpBase(workspace)).layer;
  const parts = ownParts(workspace);
  const fixed = fixedFiles(workspace, reference);
  const copies = await findCopies(workspace, base, fixed);
  const isInLayer = ({ path }: RevealingCopy): boolean => AREAS.some((area) => isWithin(INSIDE[area], path));
  const removed = [
    ...parts.map((path) => join(INSIDE.tree, path)),
    ...copies.filter(isInLayer).map(({ path }) => path),
  ];
  const withheld = removed.flatMap((path) =>
    isWithin(INSIDE.tree, path) ? relative(INSIDE.tree, path) : [],
  );
  const files = await filesOf(workspace, withheld);

  const input = workspace.newPath();
  await mkdir(input);
  const mounts: Mount[] = [];
  const replaced: string[] = [];
  for (const [index, copy] of copies.entries()) {
    const name = join('stand-ins', String(index));
    const hasContent = await writeStandIn(workspace, copy, withheld, join(input, name));
    if (!isInLayer(copy)) mounts.push({ source: join(input, name), target: copy.path });
    else if (hasContent) replaced.push(join(INSIDE.input, name), copy.path);
  }
  const tracked = [...files].filter(
    (path) => !path.split('/').some((part) => INSTALLED_FOLDERS.includes(part)),
  );
  for (const [name, paths] of Object.entries({ removed, replaced, tracked }))
    await writeFile(join(input, name), listOf(paths));
  if (condition.history) await bundleHistory(workspace, [...workspace.leftOut, ...withheld], fixed, input);
  await workspace.sandbox.adopt(input);

  const { ending, layer, transcript } = await runOwnCommand(workspace, base, SCRIPT, input);
  if (!succeeded(ending))
    throw sandboxFailed(`Preparing the agent's tree ${describeEnding(ending)}.`, transcript);
  const named = copies
    .slice(0, MOST_NAMED)
    .map(({ path }) => (isWithin('/sandbox', path) ? path : basename(path)));
  const notes = named.length > 0 ? [`Out of the agent's sight (${copies.length}): ${named.join(', ')}`] : [];
  return { layer, mounts, withheld, files, notes };
}
