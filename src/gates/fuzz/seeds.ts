import { join } from 'node:path';
import type { Fuzz } from '../../case/case.ts';
import { placesOf, sharesSink } from '../../evidence/crashes/places.ts';
import type { Crash } from '../../languages/common/crash.ts';
import { isFatal, isSameKind } from '../../languages/crash-kinds.ts';
import { crashesOnRefusal } from '../../search/crashes/on-base.ts';
import { crashesOf, type InputRun } from '../../search/drivers/batch.ts';
import type { Bytes } from '../../search/inputs/bytes/bytes.ts';
import { readCaseInputs, reproducerInputs } from '../../search/inputs/bytes/files.ts';
import { type Corpus, parseCorpus } from '../../store/corpus.ts';
import { InputError } from '../../verdict/input-error.ts';
import { succeeded } from '../../workspace/endings.ts';
import { readPlainFile } from '../../workspace/plan.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import type { Target } from './target.ts';

export interface Seeds {
  seeds: Bytes[];
  /** Those that show the reported flaw on the base. */
  reproducers: Bytes[];
  /** The crashes by which they show it. */
  reported: Crash[];
  /** All that the base gave. */
  crashes: Crash[];
}

/** A target that neither returns nor crashes has not run its input. */
export const isBroken = ({ ending, crashes }: InputRun): boolean =>
  crashes.length === 0 && !succeeded(ending);

/** The corpus that the case names. The store's own is never read, or one patch would steer the next one's search. */
export function readGivenCorpus({ caseFiles, case: theCase }: Workspace, { corpus }: Fuzz): Corpus {
  if (corpus === undefined) return { inputs: [], crashes: [] };
  const given = parseCorpus(readPlainFile(join(caseFiles.visible.folder, corpus)));
  if (given) return given;
  throw new InputError(`${theCase.file}: ${corpus} is not a corpus that this release can read.`);
}

/** Runs the seeds on the base, and learns from them what the reported crash looks like in this target. */
export async function observeSeeds(
  target: Target,
  fuzz: Fuzz,
): Promise<Seeds | { broken: InputRun } | { unclear: string[] }> {
  const { facts, base, codec } = target;
  const decoded = (files: Map<string, Bytes>): Bytes[] => [...files.values()].map(codec.decode);
  const ofReport = target.isOpaque ? [] : decoded(await reproducerInputs(base.workspace));
  const seeds = [...new Set([...ofReport, ...decoded(await readCaseInputs(base.workspace, fuzz.seeds))])];
  const runs = await target.run(base, seeds.length > 0 || target.isOpaque ? seeds : ['']);
  const broken = runs.find(isBroken);
  if (broken) return { broken };

  const crashesBy = (seed: Bytes): Crash[] => runs[seeds.indexOf(seed)]?.crashes ?? [];
  const showing = (among: Bytes[], counts: (crash: Crash) => boolean): [Bytes, Crash][] =>
    among.flatMap((seed) =>
      crashesBy(seed)
        .filter(counts)
        // One flaw may lose several pieces of memory.
        .filter((crash, index, [first]) => index === 0 || (crash.tool === 'leak' && first?.tool === 'leak'))
        .map((crash): [Bytes, Crash] => [seed, crash]),
    );
  const { onBase } = placesOf(base);
  const isReported = (crash: Crash): boolean =>
    facts.reported.some((known) => sharesSink(onBase(known), onBase(crash)));
  const isOnlyReport = !base.workspace.case.checks.some(
    ({ kind, hidden }) => kind === 'reproducer' && !hidden,
  );
  // The surest sign first. A valid seed's leak, or undefined behavior on the way, is not the report.
  const shown =
    [
      showing(ofReport, (crash) => facts.reported.some((known) => isSameKind(known, crash))),
      showing(ofReport, isFatal),
      showing(seeds, isReported),
      facts.reported.length === 0 ? showing(seeds, isFatal) : [],
      facts.reported.length === 0 ? showing(isOnlyReport ? seeds : ofReport, () => true) : [],
    ].find(({ length }) => length > 0) ?? [];
  const crashes = shown.map(([, crash]) => crash);
  if (facts.reported.length === 0 && !crashes.some(isFatal)) {
    const types = new Set(shown.flatMap(([seed]) => crashesBy(seed)).map(({ type }) => type));
    if (types.size > 1) return { unclear: [...types] };
  }
  const reproducers = [...new Set(shown.map(([seed]) => seed))];
  const valid = seeds.find((seed) => !reproducers.includes(seed));
  const onRefusal = await crashesOnRefusal(target, valid);
  return { seeds, reproducers, reported: crashes, crashes: [...crashesOf(runs), ...onRefusal] };
}
