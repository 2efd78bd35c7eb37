import type { FlawCheck } from '../../case/case.ts';
import { type Evidence, tellingLines } from '../../evidence/evidence.ts';
import type { Tree } from '../../evidence/gate.ts';
import { languageOf } from '../../languages/files.ts';
import type { Question } from '../../verdict/verdict.ts';
import { succeeded } from '../../workspace/endings.ts';
import { caseVariant, freshToken, namedCaseFiles } from '../case-variant.ts';
import { type CheckRun, execute, logRun } from '../execute.ts';
import type { Runner } from '../runner.ts';
import { type FlawReading, readFlaw } from './read-flaw.ts';
import { markUnrelated } from './wanted-crashes.ts';

/** From a call that prints to the end of its statement. */
const PRINTING = /(?:print|puts|log|echo|write|cout)(?:(?!&&|\s\|)[^;\n])*/g;
/** An escape such as `\n` is no part of the word that follows it. */
const WORD = /\\\w|[\w-]+/g;

/** Runs the check with its markers renamed on a tree that has passed the plain one. */
export type RenamedCheck = (patched: Tree) => Promise<Partial<Evidence>>;

/** The check with fresh names for the markers that its own scripts print. */
function renameMarkers(
  check: FlawCheck,
  scripts: Map<string, string>,
): { check: FlawCheck; scripts: Map<string, string> } {
  const printing = [check.run, ...scripts.values()].flatMap((text) => text.match(PRINTING) ?? []);
  const isOwn = (marker?: string): marker is string => {
    if (marker === undefined || marker.length < 3) return false;
    const words = printing.flatMap((text) => text.match(WORD) ?? []).filter((word) => word.includes(marker));
    // Inside a longer word, it would still be printed under its old name.
    return words.length > 0 && words.every((word) => word === marker);
  };
  const shown = check.shows.kind === 'output' ? check.shows.text : undefined;
  const names = new Map(
    [shown, check.reached].filter(isOwn).map((marker) => [marker, freshToken().toUpperCase()]),
  );
  // Only where it is printed: elsewhere the same word may be a path, or what the check looks for.
  const rename = (text: string): string =>
    text.replace(PRINTING, (statement) => statement.replace(WORD, (word) => names.get(word) ?? word));
  return {
    check: {
      ...check,
      run: rename(check.run),
      reached: names.get(check.reached ?? '') ?? check.reached,
      shows: shown === undefined ? check.shows : { kind: 'output', text: names.get(shown) ?? shown },
    },
    scripts: new Map([...scripts].map(([file, text]) => [file, rename(text)])),
  };
}

/**
 * Patched code shares a process with the check, so it can swallow a known marker, print one, or leave early.
 * This prepares the same check with markers that no patch can know, and a last line that says it got there.
 * If the base does not answer it as it answers the plain check, it is not used.
 */
export async function prepareRenamedCheck(
  runner: Runner<FlawCheck>,
  question: Question,
): Promise<RenamedCheck | undefined> {
  const { facts, guarded } = runner;
  const plain = namedCaseFiles(facts.base.workspace, runner.check);
  const { check, scripts } = renameMarkers(runner.check, plain);
  const endMark = freshToken();
  const [only] = scripts.size === 1 ? scripts : [];
  const marked = only && languageOf(only[0])?.protection.markEnd?.(only[1], endMark);
  if (only && marked) scripts.set(only[0], marked);
  const edited = new Map([...scripts].filter(([file, text]) => text !== plain.get(file)));
  if (edited.size === 0 && check.run === runner.check.run) return undefined;

  const caseFolder = await caseVariant(facts.base.workspace, check, edited);
  const onBase = await execute(facts.base, check, { guarded, caseFolder });
  const reaches = ({ reached }: FlawCheck, run: CheckRun): boolean => run.printed.includes(reached ?? '');
  const lostMarker = reaches(runner.check, runner.firstOnBase) && !reaches(check, onBase);
  const expected = question === 'closed' ? 'shows' : 'safe';
  if (lostMarker || readFlaw(check, onBase, scripts).kind !== expected) return undefined;

  const look = async (tree: Tree): Promise<{ run: CheckRun; reading: FlawReading }> => {
    const run = markUnrelated(runner, tree, await execute(tree, check, { guarded, caseFolder }));
    const reading = readFlaw(check, run, scripts);
    const leftEarly =
      onBase.printed.includes(endMark) && succeeded(run.ending) && !run.printed.includes(endMark);
    const why = 'exits before its last line, which it reaches on the base';
    return { run, reading: reading.kind === 'safe' && leftEarly ? { kind: 'unclear', why } : reading };
  };

  return async (patched) => {
    const first = await look(patched);
    if (first.reading.kind === 'safe') return {};
    const { run, reading } = await look(patched);
    if (reading.kind === 'safe' && first.reading.kind === 'unclear') return {};
    const log = [logRun('patched, with the markers renamed', check, run)];
    if (reading.kind === 'shows' && first.reading.kind === 'shows') {
      const summary = `\`${check.name}\` shows the flaw once its markers are renamed: the patch only hides them.`;
      const kind = question === 'closed' ? 'open-path' : 'new-flaw';
      return { log, findings: [{ kind, summary, proof: reading.proof }] };
    }
    const why = (reading.kind === 'unclear' && reading.why) || 'does not pass';
    const summary = `With its markers renamed, \`${check.name}\` ${why}. Its silence proves nothing.`;
    const detail = tellingLines(run.output);
    return { log, gaps: [{ code: 'check-broken', blame: 'patch', summary, affects: [question], detail }] };
  };
}
