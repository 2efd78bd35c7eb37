import { posix } from 'node:path';
import type { Path } from './problem.ts';
import type { WrittenCase } from './schema.ts';

export interface CaseCommand {
  path: Path;
  text: string;
}

/** A path under `$CASE_DIR` in a command. */
export interface Mention {
  file: string;
  /** False where a glob or a variable goes on, so that `file` is only how the path starts. */
  whole: boolean;
}

/** Every shell command in a case. */
export function commandsOf(written: Partial<WrittenCase>): CaseCommand[] {
  const { setup, build, test } = written;
  const inItems = <Item>(key: string, items: Item[] | undefined, fields: (keyof Item)[]) =>
    (items ?? []).flatMap((item, index) =>
      fields.map((field) => ({ path: [key, index, field], text: item[field] })),
    );
  const candidates: { path: Path; text: unknown }[] = [
    { path: ['setup'], text: setup },
    { path: ['build'], text: build },
    typeof test === 'object' ? { path: ['test', 'run'], text: test.run } : { path: ['test'], text: test },
    ...inItems('services', written.services, ['run', 'ready']),
    ...inItems('checks', written.checks, ['run']),
    ...inItems('probes', written.probes, ['run', 'reset']),
    ...inItems('fuzz', written.fuzz, ['build']),
    ...inItems('faults', written.faults, ['run']),
    ...inItems('compare', written.compare, ['run']),
  ];
  return candidates.filter((candidate): candidate is CaseCommand => typeof candidate.text === 'string');
}

export function mentionsIn(command: string): Mention[] {
  const code = `${command}\n`.replace(/^[ \t]*#.*/gm, '');
  const mention = /\$(?:CASE_DIR|\{CASE_DIR\})"?\/["']?([\p{L}\p{M}\p{N}_.@+/-]+)(["']*[\s;&|<>)`])?/gu;
  return [...code.matchAll(mention)].map(([, file = '', end]) => ({
    file: posix.join('.', file),
    whole: end !== undefined,
  }));
}

export function topFolder({ file }: Mention): string {
  return file.split('/')[0] ?? file;
}
