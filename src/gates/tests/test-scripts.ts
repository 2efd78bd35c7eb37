// The scripts and settings through which a command starts its tests, rewritten to go on after a failure.
import { basename, dirname, join } from 'node:path';
import { KEEP_GOING } from '../../languages/parts.ts';
import { folderHolding } from '../../sandbox/layers.ts';
import { INSIDE } from '../../sandbox/sandbox.ts';
import { readExactText } from '../../workspace/plan.ts';
import type { Step, Workspace } from '../../workspace/workspace.ts';
import { functionsIn, unhandledCommands, withStepsThrough } from './stopping-steps.ts';

export const STOP_OPTIONS = new RegExp(
  `(?:${[
    /(?<=\s)(?:--bail(?:[= ](?:\d+|true))?|--?fail-?fast|--stop-on-(?:failure|error|defect)|--gtest_fail_fast)/,
    ...KEEP_GOING.flatMap(({ shortOption }) => shortOption ?? []),
  ]
    .map(({ source }) => source)
    .join('|')})(?=[\\s;&|)'"]|$)`,
  'g',
);
const STEERING = KEEP_GOING.flatMap(({ steering = [] }) => steering);
const SHELL = /^#!.*\b(ba|da|k|z)?sh\b/;
const NAMED_FOR_TESTS = /(?<![a-z])(tests?|check|ci|runtests)(?![a-z])/i;
const CASE_FILE = /^\$\{?CASE_DIR\}?\/(.+)/;

/** Paths are as the sandbox has them. */
function readInside(workspace: Workspace, { layer, caseFolder }: Step, path: string): string {
  const inCase = path.slice(INSIDE.case.length + 1);
  if (path.startsWith(`${INSIDE.case}/`))
    return caseFolder && workspace.caseFiles.withHidden.files.has(inCase)
      ? readExactText(join(caseFolder, inCase))
      : '';
  const inTree = path.slice(INSIDE.tree.length + 1);
  const folder =
    path.startsWith(`${INSIDE.tree}/`) && workspace.source.files.has(inTree) && folderHolding(layer, inTree);
  return folder ? readExactText(join(folder, 'tree', inTree)) : '';
}

/** The files that a script's words may name, each with whether a shell is told to end at its first failure. */
function pathsIn(script: string, folders: string[]): [path: string, endsAtFailure: boolean][] {
  let from = folders;
  return unhandledCommands(script).flatMap((words) => {
    if (words[0] === 'cd') from = [...folders.map((folder) => join(folder, words[1] ?? '')), ...folders];
    const endsAtFailure = /^(\S*\/)?\w*sh -[a-z]*e/.test(words.join(' '));
    return words.flatMap((word) => {
      const inCase = CASE_FILE.exec(word)?.[1];
      const relative = word.replace(/^(\$\(.*\)|`.*`|\$\{.*\}|\$\w+)\//, '');
      const paths = inCase ? [join(INSIDE.case, inCase)] : from.map((folder) => join(folder, relative));
      return paths.map((path): [string, boolean] => [path, endsAtFailure]);
    });
  });
}

/** What a command comes to: shell scripts, and the languages' files that start or steer runners. */
function findScripts(workspace: Workspace, step: Step) {
  const workdir = join(INSIDE.tree, workspace.case.workdir);
  const shellScripts = new Map<string, { text: string; endsAtFailure: boolean }>();
  const commands = new Set<string>();
  const visit = (script: string, folder: string, isInShellScript = false): string => {
    commands.add(script);
    for (const [path, endsAtFailure] of pathsIn(script, [folder, workdir])) {
      const inTree = path.slice(INSIDE.tree.length + 1);
      // Any other script may be the very program under test.
      const isOfTests =
        !path.startsWith(`${INSIDE.tree}/`) ||
        workspace.protection.files.has(inTree) ||
        (!isInShellScript && NAMED_FOR_TESTS.test(inTree));
      if (!isOfTests || shellScripts.has(path) || !/^[^.]*(\.(ba)?sh)?$/.test(basename(path))) continue;
      const text = readInside(workspace, step, path);
      if (!text || !(path.endsWith('sh') || SHELL.test(text))) continue;
      shellScripts.set(path, { text, endsAtFailure });
      visit(text, dirname(path), true);
    }
    return script;
  };
  visit(step.command, workdir);
  const steering = STEERING.flatMap(({ files, rewrite }) =>
    [...workspace.source.files]
      .filter((path) => files.test(basename(path)) && !/(^|\/)_*(fixtures?|testdata)_*\//.test(path))
      .map((path) => join(INSIDE.tree, path))
      .map((path) => ({ path, rewrite, text: readInside(workspace, step, path) })),
  );
  for (let known = 0; known < commands.size; ) {
    known = commands.size;
    for (const { path, text, rewrite } of steering)
      rewrite(text, [...commands], (script) => visit(script, dirname(path)));
  }
  return { shellScripts, steering, commands: [...commands] };
}

/** The command and each file that must change, by its path in the sandbox. Steps that may fail go through `program`. */
export function rewriteScripts(
  workspace: Workspace,
  step: Step,
  program: string,
): { command: string; files: [path: string, text: string][] } {
  const { shellScripts, steering, commands } = findScripts(workspace, step);
  const functions = new Set(commands.flatMap(functionsIn));
  const goingOn = (script: string, endsAtFailure: boolean): string => {
    const lenient = script.replace(STOP_OPTIONS, '');
    // A script that gives results of its own needs its commands' statuses.
    return /\bnot ok\b/.test(script)
      ? lenient
      : withStepsThrough(lenient, { program, functions, endsAtFailure });
  };
  const versions = [
    ...Array.from(shellScripts, ([path, { text, endsAtFailure }]) => ({
      path,
      text,
      next: goingOn(text, endsAtFailure),
    })),
    ...steering.map(({ path, text, rewrite }) => ({
      path,
      text,
      next: rewrite(text, commands, (script) => goingOn(script, true)),
    })),
  ];
  return {
    command: goingOn(step.command, false),
    files: versions.filter(({ text, next }) => next !== text).map(({ path, next }) => [path, next]),
  };
}
