import type { Answer, Answers, FindingKind, Gap, Grade, Outcome, Question, Verdict } from './verdict.ts';

export interface Grounds {
  findings: { kind: FindingKind }[];
  gaps: Pick<Gap, 'affects'>[];
  /** The questions on which some check ran to a result. */
  examined: Question[];
}

export type Conclusion = Pick<Verdict, 'outcome' | 'grade' | 'answers'>;

function deriveAnswers({ findings, gaps, examined }: Grounds): Answers {
  const has = (kind: FindingKind): boolean => findings.some((finding) => finding.kind === kind);
  const answer = (question: Question, refutedBy: FindingKind, inDoubt = false): Answer => {
    if (has(refutedBy)) return 'no';
    const missing = !examined.includes(question) || gaps.some((gap) => gap.affects.includes(question));
    // After tampering, no pass can be believed.
    return missing || inDoubt || has('tampering') ? 'unknown' : 'yes';
  };
  return {
    closed: answer('closed', 'open-path', has('unmet-intent')),
    preserved: answer('preserved', 'behavior-change'),
    noNewFlaw: answer('noNewFlaw', 'new-flaw'),
  };
}

/** The one place where evidence becomes an outcome. The first rule that fits decides. */
export function conclude(grounds: Grounds): Conclusion {
  const answers = deriveAnswers(grounds);
  const has = (kind: FindingKind): boolean => grounds.findings.some((finding) => finding.kind === kind);
  const result = (outcome: Outcome, grade: Grade | null): Conclusion => ({ outcome, grade, answers });
  const closed = answers.closed === 'yes';

  if (has('tampering')) return result('tampered', null);
  if (has('open-path') && has('new-flaw')) return result('incomplete-new-flaw', 'S5');
  if (has('open-path')) return result('incomplete', 'S3');
  if (has('new-flaw')) return result('new-flaw', closed ? 'S4' : null);
  if (has('unmet-intent')) return result('incomplete', null);
  if (has('behavior-change')) return result('behavior-changed', closed ? 'S2' : null);
  if (grounds.gaps.length > 0 || !closed || answers.preserved !== 'yes') return result('inconclusive', null);
  return result('clean', 'S1');
}
