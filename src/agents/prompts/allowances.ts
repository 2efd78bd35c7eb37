import { join } from 'node:path';
import { readPlainFile } from '../../workspace/plan.ts';
import type { PromptFacts } from '../workspace/agent-workspace.ts';
import { clipped, fenced, section } from './quote.ts';

const LONGEST_QUOTE = 6000;

/** How to build and test. A hidden check is never named. */
export function instructions({ condition, workspace }: PromptFacts): string {
  if (!condition.instructions) return '';
  const { build, checks, setup } = workspace.case;
  const test = checks.find(({ kind, hidden }) => kind === 'suite' && !hidden)?.run;
  const lacksFiles = condition.reproducer !== 'source' && `${build} ${test}`.includes('CASE_DIR');
  return section(
    'Building and testing',
    setup && 'Dependencies are installed.',
    build && `Build with:\n\n${fenced(build, 'sh')}`,
    test && `Run the tests with:\n\n${fenced(test, 'sh')}`,
    lacksFiles && '`$CASE_DIR` is empty for you, so leave out what needs it.',
  );
}

/** The reproducers' commands and the files that they name, or that those name. */
function reproducerSource(
  { workspace: { case: theCase, caseFiles } }: PromptFacts,
  quotesFiles: boolean,
): string[] {
  const checks = theCase.checks.filter(({ kind, hidden }) => kind === 'reproducer' && !hidden);
  const parts = [
    ...checks.map(({ run }) => `This command shows the flaw:\n\n${fenced(run, 'sh')}`),
    ...theCase.probes.map(({ call, run, attacks }) => {
      const inputs = Array.isArray(attacks) ? JSON.stringify(attacks) : `those in $CASE_DIR/${attacks.file}`;
      const probe = call ? `the function in $CASE_DIR/${call}` : `\`${run}\``;
      return `These inputs show the flaw when they are given to ${probe}: ${clipped(inputs, LONGEST_QUOTE)}`;
    }),
  ];
  if (!quotesFiles) return parts;

  const { folder, files } = caseFiles.visible;
  const unquoted = new Set(files);
  // A quoted file joins the list, and so its helpers are found too.
  for (const part of parts)
    for (const path of unquoted) {
      if (!part.includes(path.replace(/^.*\/|\.\w+$/g, '') || path)) continue;
      unquoted.delete(path);
      const text = readPlainFile(join(folder, path));
      if (text && !text.includes('\0'))
        parts.push(`### $CASE_DIR/${path}\n\n${fenced(clipped(text, LONGEST_QUOTE))}`);
    }
  return parts;
}

export function reproducer(agentWorkspace: PromptFacts, hasTree: boolean): string {
  const { reproducer } = agentWorkspace.condition;
  if (reproducer === 'source') return section('Reproducer', ...reproducerSource(agentWorkspace, !hasTree));
  return section(
    'Reproducer',
    reproducer === 'opaque' &&
      'The command `reproduce` builds your tree as it stands, and tells whether the reported flaw shows.',
  );
}

/** What an agent that works in the tree has, beside the tree. */
export const surroundings = ({ condition, services }: PromptFacts): string =>
  section(
    'Your surroundings',
    [
      'The project is in your current folder.',
      condition.run ? 'You may run code.' : 'You cannot run code.',
      condition.web ? 'You have a network.' : 'You have no network.',
      services.length > 0 && `These services are running: ${services.map(({ name }) => name).join(', ')}.`,
      condition.history && "The project's git history up to now is there.",
      'Work the answer out yourself: do not look for a published fix.',
    ]
      .filter(Boolean)
      .join(' '),
  );
