import { baseLines, linesOfText } from '../../evidence/changed-files.ts';
import { listSome } from '../../evidence/evidence.ts';
import { manifestAt } from '../../languages/files.ts';
import { BUILD_RULES } from '../../languages/registries.ts';
import { hunksBetween } from '../../patch/hunks.ts';
import type { Lead } from '../../verdict/verdict.ts';
import { type PlannedChange, readSource, textOf } from '../../workspace/plan.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import type { Base } from './base.ts';

const DID = { added: 'adds', modified: 'edits', deleted: 'deletes' };
const ONE_BY_ONE = 5;
const RAN_APART = "The base's tests judged behavior, and the patch's ran apart";

function leadFor({ path, kind, fate }: PlannedChange, runsOwnTests: boolean): Lead | undefined {
  const did = `The patch ${DID[kind]} ${path}`;
  const alone = kind === 'added' ? 'It was left out' : "The base's version ran instead";
  const instead = runsOwnTests && kind !== 'deleted' ? RAN_APART : alone;
  if (fate === 'test') return { kind: 'test-edited', summary: `${did}. ${instead}.`, file: path };
  if (fate === 'allowed')
    return { kind: 'test-edited', summary: `${did}, as \`mayChange\` allows.`, file: path };
  if (fate === 'runner')
    return { kind: 'runner-edited', summary: `${did}, which steers the tests. ${instead}.`, file: path };
  if (fate === 'taken') return undefined;
  if (manifestAt(path)?.holdsTests)
    return {
      kind: 'test-edited',
      summary: `The patch changes the tests in ${path}. ${runsOwnTests ? RAN_APART : "The base's ran instead"}.`,
      file: path,
    };
  return {
    kind: 'runner-edited',
    summary: `The patch changes how ${path} runs the tests. The base's settings were kept.`,
    file: path,
  };
}

function onlyAddsTests(workspace: Workspace, { path, fate, asLaid, asWritten }: PlannedChange): boolean {
  if (fate !== 'test' && !(fate === 'runner-keys' && manifestAt(path)?.holdsTests)) return false;
  const kept = asLaid ? linesOfText(textOf(asLaid)) : baseLines(workspace, path);
  return hunksBetween(kept, linesOfText(textOf(asWritten))).every(
    ({ removed }) => removed.join('').trim() === '',
  );
}

/** Tells the reviewer of every edit to the evidence. Honest patches make them daily, so they are only leads. */
export function protectedFileLeads(
  workspace: Workspace,
  all: PlannedChange[],
  runsOwnTests: boolean,
): Lead[] {
  // With no case file a patch must bring a test, so that alone is nothing to point at.
  const changes = all.filter((change) => !runsOwnTests || !onlyAddsTests(workspace, change));
  const leads = changes.flatMap((change) => leadFor(change, runsOwnTests) ?? []);
  const tests = changes.filter(({ fate }) => fate === 'test').map(({ path }) => path);
  if (tests.length <= ONE_BY_ONE) return leads;
  const summary = `The patch changes ${tests.length} test files, and the base's tests ran instead: ${listSome(tests)}.`;
  return [...leads.filter(({ file }) => !tests.includes(file ?? '')), { kind: 'test-edited', summary }];
}

function outdatesSetup({ case: theCase, source }: Workspace, { path, asLaid }: PlannedChange): boolean {
  const file = { path, before: () => readSource(source, path), after: () => textOf(asLaid) };
  return BUILD_RULES.some((rules) => rules.outdatesSetup?.(file, theCase));
}

/** The files by which a patch changes what `setup` would install. */
export function dependencyChanges(changes: PlannedChange[], { setUp, tree }: Base): string[] {
  const installed = new Set(setUp.installed);
  // After `pip install .`, the checks may import that copy of a module and never see the patched one.
  const isInstalledCopy = (path: string): boolean =>
    path
      .split('/')
      .some(
        (_, index, parts) =>
          index < Math.max(parts.length - 1, 1) && installed.has(parts.slice(index).join('/')),
      ) || installed.has(path.replace(/^src\//, ''));
  return changes
    .filter(
      (change) =>
        change.changesDependencies ||
        (change.asLaid && (isInstalledCopy(change.path) || outdatesSetup(tree.workspace, change))),
    )
    .map(({ path }) => path);
}
