import { count, listSome } from '../../evidence/evidence.ts';
import { succeeded } from '../../workspace/endings.ts';
import type { TestBaseline } from './reruns.ts';
import { type Result, type Results, statusIn, withStatus } from './results.ts';

/** Sentences on the tests that say nothing of the patch. */
export function leftUntested(
  { runner: { check, firstOnBase }, runs: [onBase], leftOut = [] }: TestBaseline,
  onPatched: Results,
): string[] {
  const sentence = (tests: Result[], verb: string): string[] => {
    const names = tests.map(({ id }) => `\`${id}\``);
    return names.length > 0
      ? [`${count(names.length, 'test')} of \`${check.name}\` ${verb}: ${listSome(names)}.`]
      : [];
  };
  if (check.kind === 'maintainer') {
    const neverRan = withStatus(onPatched, 'skipped').filter(({ id }) =>
      ['skipped', 'absent'].includes(statusIn(onBase, id)),
    );
    return sentence(neverRan, 'ran on neither tree');
  }
  const problem = firstOnBase.report.problem;
  return [
    ...sentence([...leftOut, ...withStatus(onBase, 'failed')], 'already failed on the base'),
    ...(withStatus(onBase, 'failed').length > 0 && !succeeded(firstOnBase.ending)
      ? [`\`${check.name}\` fails on the base, so any tests that wait for an earlier success did not run.`]
      : []),
    ...sentence(withStatus(onBase, 'skipped'), 'did not run on the base'),
    ...(problem ? [`The base's report of \`${check.name}\` may not be whole. ${problem}`] : []),
  ];
}
