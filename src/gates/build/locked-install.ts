// A network is safe to give these commands, since none runs a file of the tree or of what it downloads.
import { basename, dirname, isAbsolute, join } from 'node:path';
import { shellWord } from '../../languages/common/shell.ts';
import { isWithin } from '../../sandbox/folders.ts';
import { INSIDE } from '../../sandbox/sandbox.ts';
import { selfAndParents } from '../../workspace/alterations.ts';
import { type PlannedChange, readPlainFile, textOf } from '../../workspace/plan.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import { changesOnlyReleases } from './npm-lock.ts';
import { listsOfSetup, pinsToInstall } from './pip-pins.ts';

export interface LockedInstall {
  /** The files that it brings into force. */
  covers: string[];
  /** Runs with a network. */
  fetch: string;
  /** Runs afterwards, with none. */
  install?: string;
}

interface Texts {
  before(path: string): string;
  after(path: string): string;
  /** The lists of requirements that the base's `setup` installs. */
  pipLists: Set<string>;
}

type Installer = (folder: string, name: string, texts: Texts) => Omit<LockedInstall, 'covers'> | undefined;

const inFolder = (folder: string, command: string): string =>
  `(cd ${shellWord(join(INSIDE.tree, folder))} && ${command})`;

const npm: Installer = (folder, _, { before, after }) => {
  const lock = ['npm-shrinkwrap.json', 'package-lock.json'].map((name) => join(folder, name)).find(after);
  // A lockfile that the patch brings may be one that `setup` never reads.
  if (!lock || !before(lock) || !changesOnlyReleases(before(lock), after(lock))) return undefined;
  const flags = '--ignore-scripts --git=false --no-audit --no-fund';
  // `ci` proves that the lockfile fits. `install` keeps what the base's own scripts have built.
  return { fetch: inFolder(folder, `npm ci --dry-run ${flags} && npm install --no-save ${flags}`) };
};

const go: Installer = (folder, _, { after }) =>
  after(join(folder, 'go.sum'))
    ? { fetch: inFolder(folder, "GOTOOLCHAIN=local GOVCS='*:off' GOFLAGS= go mod download") }
    : undefined;

const cargo: Installer = (folder, _, { after }) => {
  // A member of a workspace shares the lockfile of its root.
  const lock = [...selfAndParents(folder), '.'].map((each) => after(join(each, 'Cargo.lock'))).find(Boolean);
  return lock && !/git\+/.test(lock) ? { fetch: inFolder(folder, 'cargo fetch --locked') } : undefined;
};

const pip: Installer = (folder, name, { before, after, pipLists }) => {
  const path = join(folder, name);
  const lines = pipLists.has(path) && pinsToInstall(before(path), after(path));
  if (!lines) return undefined;
  // Written anew, as pip might read the file's own bytes otherwise than we do.
  const list = `printf '%s\\n' ${lines.map(shellWord).join(' ')} > /tmp/locked.txt`;
  const flags = '--only-binary=:all: -r /tmp/locked.txt';
  const python =
    '"$(ls .venv/bin/python3 venv/bin/python3 2>/dev/null | head -n 1 | grep . || echo python3)"';
  return {
    fetch: `(cd /tmp && ${list} && python3 -I -m pip download --no-deps --dest ~/.locked-wheels ${flags})`,
    // This fails where a pin needs a package that is neither pinned nor installed, which would fail a check instead.
    install: `${list} && ${python} -m pip install --break-system-packages --no-index --find-links ~/.locked-wheels ${flags}`,
  };
};

const LOADS_CODE = /^(NODE_(OPTIONS|PATH)|npm_config_node_options|LD_\w+|RUSTC\w*)$/i;

/** For the step with a network: a case's variables may have an installer load code from the tree. */
export function withoutTreeCode(workspace: Workspace): Workspace {
  const isOutside = (folder: string): boolean => isAbsolute(folder) && !isWithin(INSIDE.tree, folder);
  const entries = Object.entries(workspace.case.env).flatMap(([name, value]) => {
    const kept = name === 'PATH' ? value.split(':').filter(isOutside).join(':') || undefined : value;
    return kept === undefined || LOADS_CODE.test(name) ? [] : [[name, kept] as const];
  });
  return { ...workspace, case: { ...workspace.case, env: Object.fromEntries(entries) } };
}

const SETTINGS = /(^|\/)(\.npmrc|\.cargo|rust-toolchain(\.toml)?|go\.work)(\/|$)/;

const INSTALLERS: [RegExp, Installer][] = [
  [/^(package(-lock)?|npm-shrinkwrap)\.json$/, npm],
  [/^go\.(mod|sum)$/, go],
  [/^Cargo\.(toml|lock)$/, cargo],
  [/\.txt$/, pip],
];

/** How to install what these files ask for, as far as a lockfile says exactly what that is. */
export function lockedInstall(
  { source, case: subject }: Workspace,
  changes: PlannedChange[],
  paths: string[],
): LockedInstall | undefined {
  const before = (path: string): string =>
    source.files.has(path) ? readPlainFile(join(source.folder, path)) : '';
  const after = (path: string): string => {
    const edit = changes.find((change) => change.path === path)?.asLaid;
    return edit ? textOf(edit) : before(path);
  };
  // A patch that is allowed to edit a package manager's settings could make it run anything.
  if (changes.some(({ asLaid, path }) => asLaid && SETTINGS.test(path))) return undefined;
  const pipLists = listsOfSetup(subject, before);
  const steps = paths.flatMap((path) => {
    const installer = INSTALLERS.find(([name]) => name.test(basename(path)))?.[1];
    const step = installer?.(dirname(path), basename(path), { before, after, pipLists });
    return step ? { path, ...step } : [];
  });
  const joined = (commands: (string | undefined)[]): string =>
    [...new Set(commands.filter(Boolean))].join(' && ');
  if (steps.length === 0) return undefined;
  return {
    covers: steps.map(({ path }) => path),
    fetch: joined(steps.map(({ fetch }) => fetch)),
    install: joined(steps.map(({ install }) => install)) || undefined,
  };
}
