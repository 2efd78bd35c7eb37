import { realpath, stat } from 'node:fs/promises';
import { isAbsolute, join } from 'node:path';
import type { Case } from '../case/case.ts';
import type { BenchManifest } from '../store/bench/manifest.ts';
import { VERSION } from '../verify/version.ts';
import { hashOfFile, sha256, withScratch } from '../workspace/cache.ts';
import { copyCaseFiles, privatePaths } from '../workspace/case-files.ts';
import { takeSnapshot } from '../workspace/snapshot.ts';
import { commitOf } from '../workspace/sources/revisions.ts';

/**
 * A hash of all that decides a verdict on this case, had with no sandbox and no network. It holds no path, title,
 * tag or comment, so a suite can be moved and tidied without a regrade.
 */
export function fingerprint(theCase: Case, grading: BenchManifest['grading']): Promise<string> {
  const { file, folder, text, title, weakness, language, heldOut, report, ...meaning } = theCase;
  const { retries, ...settings } = grading;
  return withScratch(async ({ scratch }) => {
    let copies = 0;
    const contentOf = async (origin: string | undefined): Promise<string | undefined> => {
      if (!origin || !isAbsolute(origin)) return origin;
      if (!(await stat(origin)).isDirectory()) return hashOfFile(origin);
      const leftOut = privatePaths(theCase, await realpath(origin), []);
      const copy = join(scratch, String(copies++));
      return (await takeSnapshot(origin, copy, (path) => leftOut.includes(path))).sha256;
    };
    const sourceOf = async ({ source }: Case): Promise<string | undefined> => {
      if (source.kind !== 'git') return contentOf(source.kind === 'folder' ? source.path : source.url);
      const { repository, rev } = source;
      return isAbsolute(repository) ? commitOf(repository, rev) : `${repository} ${rev}`;
    };

    const known: unknown[] = [];
    for (const { patch, expect } of theCase.known) known.push([await contentOf(patch), expect]);
    const parts = {
      ...meaning,
      source: await sourceOf(theCase),
      image: theCase.image && { ...theCase.image, location: await contentOf(theCase.image.location) },
      reference: await contentOf(theCase.reference),
      firstFix: await contentOf(theCase.firstFix),
      known,
      files: (await copyCaseFiles(folder, join(scratch, 'case'))).withHidden.sha256,
    };
    return sha256(JSON.stringify([VERSION, settings, parts])).slice(0, 16);
  });
}
