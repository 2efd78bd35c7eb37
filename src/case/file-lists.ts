import { posix } from 'node:path';
import { FUZZERS } from '../languages/formats.ts';
import { type Path, type Problem, quote } from './problem.ts';
import type { WrittenCase } from './schema.ts';

/** Each file or folder that `seeds`, `corpus` and `benign` name. */
export function listedFiles({
  fuzz = [],
  compare = [],
}: Partial<WrittenCase>): { path: Path; file: string }[] {
  const listed = (path: Path, files: string | string[] = []) =>
    typeof files === 'string'
      ? [{ path, file: files }]
      : files.map((file, index) => ({ path: [...path, index], file }));
  return [
    ...fuzz.flatMap(({ seeds }, index) => listed(['fuzz', index, 'seeds'], seeds)),
    ...fuzz.flatMap(({ corpus }, index) => listed(['fuzz', index, 'corpus'], corpus)),
    ...compare.flatMap(({ benign }, index) => listed(['compare', index, 'benign'], benign)),
  ];
}

/** The rules for the parts of a case that feed files to a program. */
export function fileSearchProblems(written: Partial<WrittenCase>): Problem[] {
  const problems: Problem[] = [];
  for (const { path, file } of listedFiles(written)) {
    if (/^(checks|inputs)(\/|$)/.test(posix.normalize(file))) continue;
    const cure = `Move it, as to ${quote(`inputs/${posix.basename(file)}`)}.`;
    problems.push({ path, message: `${quote(file)} must be under \`inputs/\` or \`checks/\`. ${cure}` });
  }
  for (const [index, { engine, target }] of (written.fuzz ?? []).entries()) {
    const rule = FUZZERS.find(({ name }) => name === engine)?.target.rule;
    if (!rule || rule.pattern.test(target.trim())) continue;
    problems.push({
      path: ['fuzz', index, 'target'],
      message: `For \`${engine}\`, \`target\` is ${rule.text}.`,
    });
  }
  for (const [index, { run }] of (written.compare ?? []).entries()) {
    const message =
      'This command never reads `$INPUT`, so every file would give the same result. Write it as in `./parse "$INPUT"`.';
    if (!/\$\{?INPUT\b/.test(run)) problems.push({ path: ['compare', index, 'run'], message });
  }
  return problems;
}
