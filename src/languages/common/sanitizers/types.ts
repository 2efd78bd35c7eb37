import { typeByMessage } from '../patterns.ts';

/** ASan's first line, for when its summary was lost. Other types are that line's first word. */
const HEADLINES: [RegExp, string][] = [
  [/^detected memory leaks|^\d+ byte\(s\) leaked/, 'memory-leak'],
  [/^attempting double-free/, 'double-free'],
  [/^attempting free on address/, 'bad-free'],
  [/^requested allocation size/, 'allocation-size-too-big'],
  [/^(?:allocator is )?out of memory/, 'out-of-memory'],
  [/^calloc parameters overflow/, 'calloc-overflow'],
  [/^deadly signal/, 'deadly-signal'],
  [/^fuzz target exited/, 'exit'],
  [/^data race/, 'data-race'],
  [/^thread leak/, 'thread-leak'],
];

/** UBSan's messages, under the names that `report_error_type=1` gives them. */
const RUNTIME_ERRORS: [RegExp, string][] = [
  [/^signed integer overflow|^negation of|^division of/, 'signed-integer-overflow'],
  [/^unsigned integer overflow/, 'unsigned-integer-overflow'],
  [/^division by zero/, 'integer-divide-by-zero'],
  [/^shift exponent/, 'invalid-shift-exponent'],
  [/^left shift of/, 'invalid-shift-base'],
  [/^index \S+ out of bounds/, 'out-of-bounds-index'],
  [/^null pointer passed as/, 'invalid-null-argument'],
  [/^applying |^pointer index expression|of unsigned offset/, 'pointer-overflow'],
  [/null pointer of type/, 'null-pointer-use'],
  [/misaligned address/, 'misaligned-pointer-use'],
  [/insufficient space/, 'insufficient-object-size'],
  [/outside the range of representable/, 'float-cast-overflow'],
  [/^variable length array bound/, 'non-positive-vla-index'],
];

/** The type in the text after `AddressSanitizer: `, in a report's first line or its summary. */
export function headlineType(text: string): string {
  return typeByMessage(HEADLINES, text, /^[\w-]+/.exec(text)?.[0] ?? 'unknown');
}

/** ThreadSanitizer names a type in several words, and ends it with a parenthesis. */
export function threadWarningType(text: string): string {
  return text.split(' (', 1).join('').trim().replaceAll(' ', '-');
}

export function runtimeErrorType(message: string): string {
  return typeByMessage(RUNTIME_ERRORS, message, 'undefined-behavior');
}
