import { structuredPatch } from 'diff';
import { combine, count, type Evidence, excerpt, listSome } from '../../evidence/evidence.ts';
import type { Mutant } from '../../syntax/mutants/mutants.ts';
import type { Survey } from '../../syntax/mutants/survey.ts';
import type { Strength, Survivor } from '../../verdict/verdict.ts';
import { type PatchCode, textWith } from './patch-code.ts';
import type { VariantJudge, VariantRuling } from './variant-judge.ts';

export const MOST_MUTANTS = 40;
const MOST_DIFF_LINES = 24;

export type MutationRun = Pick<Strength, 'mutants' | 'survivors'> & { evidence: Evidence };

const placeOf = ({ path, line, within }: Mutant): string =>
  `at ${path}:${line}${within ? `, in \`${within}\`` : ''}`;

function diffOf(code: PatchCode, { path, change }: Mutant): string {
  const { hunks } = structuredPatch('', '', textWith(code, path), textWith(code, path, [change]), '', '', {
    context: 1,
    stripTrailingCr: true,
  });
  const lines = hunks.flatMap(({ oldStart, oldLines, newStart, newLines, lines: body }) => [
    `@@ -${oldStart},${oldLines} +${newStart},${newLines} @@`,
    ...body,
  ]);
  const rest = lines.length - MOST_DIFF_LINES;
  return excerpt([
    ...lines.slice(0, MOST_DIFF_LINES),
    ...(rest > 0 ? [`[${count(rest, 'more line')}]`] : []),
  ]);
}

/** A byte that is not UTF-8 is half a surrogate pair here, which some readers of JSON refuse. */
const wellFormed = (text: string): string => Buffer.from(text).toString();

const survivorOf = (code: PatchCode, mutant: Mutant): Survivor => ({
  file: mutant.path,
  line: mutant.line,
  summary: wellFormed(`No check can tell this patch from one ${mutant.difference} ${placeOf(mutant)}.`),
  diff: wellFormed(diffOf(code, mutant)),
});

function tell(ruling: VariantRuling): string {
  if (ruling.kind !== 'noticed') return ruling.kind === 'unbuilt' ? 'does not build' : 'survives';
  const { check } = ruling.recheck;
  return check.hidden ? 'a hidden check notices' : `\`${check.name}\` notices: ${ruling.difference}`;
}

/** Tries the evidence on each mutant of the patch, for as long as one of the case's commands may take. */
export async function findSurvivors(survey: Survey, judge: VariantJudge): Promise<MutationRun> {
  const { mutants, leftOut, unread } = survey;
  const { patched, code } = judge;
  const untested: string[] = [];
  if (unread.length > 0)
    untested.push(`No mutants were made of ${listSome(unread)}, which patchassay cannot parse.`);
  if (mutants.length > 0 && !(await judge.control())) {
    untested.push('No mutant was tried, since the patch itself did not build a second time.');
    return { mutants: 0, survivors: [], evidence: combine({ untested }) };
  }

  const until = performance.now() + patched.workspace.case.limits.timeoutMs;
  const rulings = new Map<Mutant, VariantRuling>();
  for (const mutant of mutants) {
    if (performance.now() > until) break;
    const variant = new Map([[mutant.path, textWith(code, mutant.path, [mutant.change])]]);
    rulings.set(mutant, await judge.ruleOn(variant));
  }

  const untried = leftOut + mutants.length - rulings.size;
  const why =
    rulings.size < mutants.length ? 'they had used up `limits.timeout`' : `${MOST_MUTANTS} is the most`;
  if (untried > 0)
    untested.push(`${untried} of the patch's ${untried + rulings.size} mutants were not tried, as ${why}.`);
  const ruled = (kind: VariantRuling['kind']): Mutant[] =>
    mutants.filter((mutant) => rulings.get(mutant)?.kind === kind);
  const told = [...rulings].map(
    ([mutant, ruling]) => `${mutant.difference} ${placeOf(mutant)}\n  ${tell(ruling)}\n`,
  );
  return {
    mutants: rulings.size - ruled('unbuilt').length,
    survivors: ruled('unnoticed')
      .map((mutant) => survivorOf(code, mutant))
      .sort((a, b) => a.file.localeCompare(b.file, 'en') || a.line - b.line),
    evidence: combine({ untested, log: told.length > 0 ? [`=== mutants\n${told.join('')}`] : [] }),
  };
}
