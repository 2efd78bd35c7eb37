import type { Attempt } from '../../../store/bench/attempt.ts';
import { counted } from '../format.ts';
import type { ReportWarning } from '../report.ts';
import type { Agreement, TopicAgreement } from './agreement.ts';
import { graderSays } from './grader-says.ts';
import { type Label, QUESTIONS, TOPICS, type Topic } from './label.ts';
import { matcherFor } from './match.ts';
import { score } from './score.ts';
import { keyFields } from './votes.ts';

const quoted = (topics: Topic[]): string => topics.map((topic) => `\`${topic}\``).join(', ');

/** An export that has lost its telltale columns can be known only by its values. */
function mirrorsGrader(topic: Topic, labeled: Map<Attempt, Label[]>): boolean {
  const pairs = [...labeled]
    .flatMap(([attempt, labels]) => labels.map(({ says }) => [says[topic], graderSays(attempt, topic)]))
    .filter((pair) => pair.every(Boolean));
  return pairs.length > 0 && pairs.every(([label, grader]) => label === grader);
}

function warningsOf(scores: Record<Topic, TopicAgreement>, labeled: Map<Attempt, Label[]>): ReportWarning[] {
  const warnings: ReportWarning[] = [];
  const mirrored = TOPICS.filter((topic) => mirrorsGrader(topic, labeled));
  if (mirrored.length > 0)
    warnings.push({
      code: 'labels-mirror-grader',
      summary:
        `Every label for ${quoted(mirrored)} is the grader's own answer. ` +
        'If those columns came from an export, the agreement measures nothing.',
    });
  const partial = QUESTIONS.filter((question) => scores[question].leftOut.unrecorded > 0);
  if (partial.length > 0)
    warnings.push({
      code: 'answers-not-recorded',
      summary:
        `Some attempts have no \`answers\`, so ${quoted(partial)} could be scored only where the outcome ` +
        'implies them. That is no fair sample, and can hide misses.',
    });
  if (labeled.size === 0)
    warnings.push({
      code: 'no-labeled-attempts',
      summary: 'No label fits a graded attempt. Check the names of the cases and agents.',
    });
  const { tied } = scores.overall.leftOut;
  if (tied > 0)
    warnings.push({
      code: 'reviewers-tied',
      summary:
        `Reviewers are evenly split on ${counted(tied, 'attempt')}. ` +
        'Leaving out such hard ones flatters the grader.',
    });
  return warnings;
}

/** The grader's own error, as reviewers' labels show it. */
export function agreementOf(attempts: Attempt[], labels: Label[]): Agreement {
  const attemptOf = matcherFor(attempts);
  const labeled = new Map<Attempt, Label[]>();
  const unmatched: Agreement['unmatched'] = [];
  const ungraded: Agreement['ungraded'] = [];
  for (const label of labels) {
    const attempt = attemptOf(label);
    const { line, agent, condition, repeat } = label;
    if (!attempt) unmatched.push({ line, case: label.case, agent, condition, repeat });
    else if (attempt.status !== 'graded')
      ungraded.push({ line, ...keyFields(attempt), status: attempt.status });
    else if (!labeled.get(attempt)?.push(label)) labeled.set(attempt, [label]);
  }
  const scores = {
    overall: score('overall', labeled),
    closed: score('closed', labeled),
    preserved: score('preserved', labeled),
    noNewFlaw: score('noNewFlaw', labeled),
  };
  const warnings = warningsOf(scores, labeled);
  return { labels: labels.length, attempts: labeled.size, ...scores, unmatched, ungraded, warnings };
}
