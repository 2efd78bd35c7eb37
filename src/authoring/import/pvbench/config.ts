// A case's config.yaml, and what its sanitizer means for the build and the reproducer.
import { z } from 'zod';
import { readCrashes } from '../../../languages/read-crashes.ts';

export interface Sanitizer {
  /** What `-fsanitize=` gets. A project's own assertions need nothing. */
  flag?: string;
  checksLeaks?: boolean;
  /** What a project's own crash handler prints. */
  marker?: string;
}

const SANITIZERS: Record<string, Sanitizer> = {
  AddressSanitizer: { flag: 'address' },
  LeakAddressSanitizer: { flag: 'address', checksLeaks: true },
  UndefinedBehaviorSanitizer: { flag: 'undefined' },
  ThreadSanitizer: { flag: 'thread' },
  MemorySanitizer: { flag: 'memory' },
  LLVMSanitizer: { marker: 'PLEASE submit a bug report to' },
  V8Sanitizer: { marker: '==== C stack trace ====' },
};

const CWES = new Map([
  ['always-incorrect control flow', 670],
  ['divide by zero', 369],
  ['double free', 415],
  ['heap buffer overflow', 122],
  ['incorrect type conversion or cast', 704],
  ['integer overflow', 190],
  ['null pointer dereference', 476],
  ['race condition', 362],
  ['reachable assertion', 617],
  ['stack buffer overflow', 121],
  ['use after free', 416],
  ['use of uninitialized variable', 457],
]);

export const configSchema = z.object({
  id: z.string().optional(),
  project: z.string().optional(),
  type: z.string().optional(),
  sanitizer: z.enum(Object.keys(SANITIZERS)).transform((name) => SANITIZERS[name] as Sanitizer),
  trigger_commit: z.string().regex(/^[\da-f]{7,64}$/i, 'must be the hash of a commit'),
  /** The repository comes first. */
  reference: z.array(z.string()).catch([]),
});

export type Config = z.output<typeof configSchema>;

export function weaknessOf({ type }: Config): string | undefined {
  const cwe = CWES.get(type?.toLowerCase() ?? '');
  return cwe ? `CWE-${cwe}` : type || undefined;
}

/** How the flaw shows: as in the recorded report, or else by any report of that sanitizer. */
export function showing({ flag, marker }: Sanitizer, report: string): object {
  // Such a program refuses a bad input with status 1.
  if (marker) return { shows: marker, safeExits: [0, 1] };
  const { reports } = readCrashes(report);
  return { shows: { sanitizer: reports[0]?.type ?? flag } };
}
