import { mkdir, writeFile } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { INSIDE } from '../../sandbox/sandbox.ts';
import { describeEnding, succeeded } from '../../workspace/endings.ts';
import { setUpBase } from '../../workspace/setup.ts';
import { Unavailable } from '../../workspace/unavailable.ts';
import { runStep, type Workspace } from '../../workspace/workspace.ts';
import { LIBRARY_SCRIPTS } from './library-scripts.ts';
import type { DisguisedLanguage } from './nodes.ts';
import type { Text } from './texts.ts';

/** Every library has one of these words, so with neither it was not read. */
const ALWAYS_THERE = ['int', 'length'];
const TIMEOUT_MS = 600_000;

const IMPORTS: Partial<Record<DisguisedLanguage, RegExp>> = {
  python: /^[ \t]*(?:import|from) +(\w+)/gm,
  c: /^[ \t]*#[ \t]*include *[<"]([\w./+-]+)[>"]/gm,
};

/** The system may hold a copy of the project itself, which would claim all its names. */
function outsideImports(texts: Text[], language: DisguisedLanguage): string[] {
  const pattern = IMPORTS[language];
  if (!pattern) return [];
  const own = new Set(texts.flatMap(({ path }) => path.replace(/\.py$/, '').split('/')));
  const imports = texts
    .filter((text) => text.kind === 'code' && text.code.language === language)
    .flatMap(({ content }) => [...content.matchAll(pattern)].map((match) => match[1] ?? ''));
  return [...new Set(imports)].filter((name) => !own.has(basename(name)));
}

function packageName(texts: Text[], workdir: string): string {
  const manifest = texts.find(({ path }) => path === join(workdir, 'package.json'));
  return `node_modules/${/"name"\s*:\s*"([\w@/.-]+)"/.exec(manifest?.content ?? '')?.[1] ?? '-'}`;
}

export interface Libraries {
  /** Those of the names asked for that a language, its library or a dependency has. */
  used: Set<string>;
  /** The languages whose toolchain the sandbox lacks. */
  unread: DisguisedLanguage[];
}

/** Asks the toolchains that the case really runs on, so that no list of names can go out of date. */
export async function askLibraries(workspace: Workspace, texts: Text[], names: string[]): Promise<Libraries> {
  const languages = new Set(texts.flatMap((text) => (text.kind === 'code' ? [text.code.language] : [])));
  const folder = workspace.newPath();
  await mkdir(folder);
  await writeFile(join(folder, 'names'), `${[...ALWAYS_THERE, ...names].join('\n')}\n`);
  for (const language of languages)
    await writeFile(join(folder, language), outsideImports(texts, language).join('\n'));
  await workspace.sandbox.adopt(folder);

  const { layer } = await setUpBase(workspace);
  const libraries: Libraries = { used: new Set(), unread: [] };
  for (const language of languages) {
    const { ending, stdout, transcript } = await runStep(workspace, {
      command: `set -- ${INSIDE.input}/${language}
        (${LIBRARY_SCRIPTS[language]}) 2>/dev/null | {
          export LC_ALL=C; tr -cs A-Za-z0-9_ '\\n' | grep -axFf ${INSIDE.input}/names | sort -u; }`,
      layer,
      env: { TREE: INSIDE.tree, OWN: packageName(texts, workspace.case.workdir) },
      mounts: [{ source: folder, target: INSIDE.input }],
      timeoutMs: TIMEOUT_MS,
    });
    if (!succeeded(ending)) {
      const summary = `Reading the ${language} library ${describeEnding(ending)}.`;
      throw new Unavailable('library-unread', 'infrastructure', summary, transcript);
    }
    const found = stdout.split('\n');
    if (!ALWAYS_THERE.some((word) => found.includes(word))) libraries.unread.push(language);
    for (const name of found) libraries.used.add(name);
  }
  return libraries;
}
