import type { Verdict } from '../../verdict/verdict.ts';
import type { AgentWorkspace } from '../workspace/agent-workspace.ts';
import type { ModelTest, TestRun } from '../workspace/model-test.ts';
import { clipped, fenced, paragraphs, section } from './quote.ts';

const MOST_FINDINGS = 5;
const LONGEST_OUTPUT = 1500;
const LONGEST_CODE = 20_000;

export const output = (text: string | undefined): string | undefined =>
  text?.trim() ? fenced(clipped(text, LONGEST_OUTPUT)) : undefined;

export const script = ({ text }: ModelTest): string => fenced(clipped(text, LONGEST_CODE));

const diff = (patch: Uint8Array): string =>
  fenced(clipped(new TextDecoder().decode(patch), LONGEST_CODE), 'diff');

export const lastPatch = (patch: Uint8Array, objection: string): string =>
  section(
    'Your last patch',
    'This patch was not enough. It is not applied: start again from the unpatched project.',
    diff(patch),
    objection,
  );

export const patchToAttack = (patch: Uint8Array): string =>
  section(
    'A proposed fix',
    'It is not applied. Your test must show the flaw without it, and should try the ways that it may have left open.',
    diff(patch),
  );

export const uselessTest = (test: ModelTest, run: TestRun): string =>
  section(
    'Your last test',
    'It did not show the flaw on the unpatched project.',
    script(test),
    output(run.output),
  );

export function testObjection(test: ModelTest, run: TestRun): string {
  if (run.isUnbuilt) return output(run.output) ?? '';
  return paragraphs('This test still shows the flaw:', script(test), output(run.output));
}

/** What a verdict holds against a patch. The verdict should have no hidden part, and none is passed on if it has. */
export function verdictObjection(
  { findings, gaps }: Verdict,
  { condition, workspace }: AgentWorkspace,
): string | undefined {
  const reproducers = workspace.case.checks
    .filter(({ kind }) => kind === 'reproducer')
    .map(({ name }) => name);
  // A patch can print the reproducer's own files.
  const mayQuote = (check = ''): boolean => condition.reproducer === 'source' || !reproducers.includes(check);
  const items = [
    ...findings.map((finding) => ({ ...finding, text: finding.proof })),
    ...gaps
      .filter(({ blame }) => blame === 'patch')
      .map((gap) => ({ ...gap, input: undefined, text: gap.detail })),
  ].filter(({ hidden }) => !hidden);
  const parts = items
    .slice(0, MOST_FINDINGS)
    .flatMap(({ summary, input, check, text }) => [
      clipped(summary, LONGEST_OUTPUT),
      input !== undefined && `Its input, as JSON: ${clipped(JSON.stringify(input), LONGEST_OUTPUT)}`,
      mayQuote(check) && output(text),
    ]);
  return items.length > 0 ? paragraphs('Running it showed this:', ...parts) : undefined;
}
