import { listSome } from '../../evidence/evidence.ts';
import type { Repository } from '../../verify/repository/describe.ts';
import type { Draft, DraftFile } from '../draft.ts';
import { type Identity, REPORT_FILE } from '../identity.ts';
import { provenBy } from '../known-patches.ts';
import { type FixSuite, maintainerCheck, reproducerCheck } from './checks.ts';
import { chooseReproducer, withoutTests } from './selection.ts';
import type { Split, TestFile } from './split.ts';

export interface Fix {
  id: string;
  commit: string;
  message: string;
  identity: Identity;
  repository: Repository;
  suite: FixSuite;
  split: Split;
  /** The id of the test that is shown. */
  reproducer: string;
}

/** What running the reference has shown the case to need. */
export interface Concessions {
  showsAllTests: boolean;
  referenceHasTests: boolean;
  /** Tests that fail even with the fix, and so say nothing of it. */
  droppedTests: string[];
}

export type NotedDraft = Draft & { notes: string[] };

export function draftCase(fix: Fix, concessions: Concessions): NotedDraft {
  const { suite, split, repository, identity } = fix;
  const { theCase, test } = suite;
  const { advisory, cwes } = identity;
  const reproducer = chooseReproducer(split.tests, fix.reproducer, !concessions.showsAllTests);
  const hidden = withoutTests(split.tests, concessions.droppedTests);
  const checks = [reproducerCheck(suite, reproducer), maintainerCheck(suite, hidden, split.deletedTests)];
  const proof = provenBy(concessions.referenceHasTests ? split.whole : split.withoutTests);
  const isShown = ({ content }: TestFile): boolean =>
    reproducer.files.some((file) => file.content.equals(content));
  const notes = [
    reproducer.isAlone &&
      split.tests.every(isShown) &&
      'The fix has no other test, so the hidden check holds nothing that the reproducer does not show.',
    !reproducer.isAlone &&
      "The reproducer could not be run apart from the fix's other tests, so checks/ shows them all.",
    concessions.referenceHasTests &&
      "The base's tests do not all pass with the fix, so the reference keeps its edits to them.",
    concessions.droppedTests.length > 0 &&
      `These tests fail even with the fix, and are left out of the hidden check: ${listSome(concessions.droppedTests, 10)}.`,
    split.leftOut.length > 0 &&
      `Links, and tests inside new source files, are left out: ${listSome(split.leftOut, 10)}.`,
  ].filter((note) => note !== false);

  return {
    notes,
    fields: {
      id: fix.id,
      title: advisory?.title,
      weakness: cwes[0] && `CWE-${cwes[0]}`,
      report: advisory && REPORT_FILE,
      source: { git: repository.root, rev: repository.commit },
      workdir: theCase.workdir === '.' ? undefined : theCase.workdir,
      env: theCase.env,
      setup: theCase.setup,
      build: theCase.build,
      test: { run: test.run, format: test.format, report: test.report },
      checks: checks.map(({ fields }) => fields),
      ...proof.fields,
    },
    comments: {
      // Not the title or the report, since a commit's message tells how to fix the flaw.
      version: `Made from the fix ${fix.commit.slice(0, 12)}: ${fix.message}`,
      source: 'The tree before the fix. To share the case, name the repository by its URL.',
      checks: notes.join(' ') || "Each check lays its own copy of the fix's tests over the tree.",
      'checks.0': 'A test of the fix that fails on the base. Whoever writes a patch may see it.',
      'checks.1': "All of the fix's tests. No set-up, build or other check can read them.",
      reference: concessions.referenceHasTests ? 'The fix.' : 'The fix, without its tests.',
      known: 'This proves only that doing nothing is caught. Add a half fix, to prove the hidden tests.',
    },
    files: new Map<string, DraftFile>([
      ...checks.flatMap(({ files }) => files),
      ...proof.files,
      ...(advisory ? [[REPORT_FILE, { content: advisory.report }] as const] : []),
    ]),
  };
}
