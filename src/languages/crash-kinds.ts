import { type Crash, type CrashFamily, type CrashRules, MOST_FRAMES } from './common/crash.ts';
import { anyPattern } from './common/patterns.ts';
import { LANGUAGES } from './index.ts';

/** The sanitizers' types in a family, and each language's own. */
const family = (name: CrashFamily, common: RegExp): RegExp =>
  anyPattern([common, ...LANGUAGES.flatMap(({ crashes }) => crashes?.families?.[name] ?? [])]);

const OUT_OF_BOUNDS = family(
  'outOfBounds',
  /-buffer-(?:over|under)flow$|^out-of-bounds-index$|^(?:index|slice-bounds)-out-of-range$/,
);
const NULL_USE = family('nullUse', /^(?:segv|null-pointer-use|invalid-null-argument|nil-dereference)$/);
/** What an access far past its buffer is reported as, by where it happens to land. */
const STRAY_ACCESS = /^(?:segv|bus|unknown-crash|negative-size-param|heap-use-after-free|\w+-param-overlap)$/;

/** Words that users write for one or more types. */
const FAMILIES: [RegExp, RegExp][] = [
  [/^(?:use-after-free|uaf)$/, /^heap-use-after-free$/],
  [/^(?:leaks?|memory-leaks|detected-memory-leaks)$/, /^memory-leak$/],
  [/^(?:segv|sigsegv|segfault|segmentation-fault)$/, /^segv$/],
  [/^(?:null|nil)-(?:pointer-)?deref(?:erence)?$/, NULL_USE],
  [/^buffer-overflow$/, /-buffer-(?:over|under)flow$/],
  [/^heap-overflow$/, /^heap-buffer-overflow$/],
  [/^stack-buffer-overflow$/, /^dynamic-stack-buffer-overflow$/],
  [/^out-of-bounds$/, OUT_OF_BOUNDS],
  [/^index-out-of-bounds$/, /^index-out-of-range$/],
  [/^integer-overflow$/, /signed-integer-overflow$/],
  [/^(?:division|divide)-by-zero$/, family('divisionByZero', /-divide-by-zero$|^fpe$/)],
  [/^stack-overflow$/, family('stackOverflow', /^stack-overflow$/)],
  [/^shift$/, /^invalid-shift-/],
  [/^invalid-free$/, /^bad-free$/],
  [/^attempting-double-free$/, /^double-free$/],
  [/^use-after-(?:return|scope)$/, /^stack-use-after-/],
  [/^race$/, /^data-race$/],
];

const TOOL_NAMES: Partial<Record<Crash['tool'], string[]>> = {
  address: ['address', 'asan'],
  leak: ['leak', 'lsan'],
  memory: ['memory', 'msan'],
  thread: ['thread', 'tsan'],
  undefined: ['undefined', 'ubsan', 'undefinedbehavior', 'undefinedbehaviour'],
};

/** The rules of the language whose runtime printed a crash. A sanitizer's report has none. */
export const rulesOf = ({ tool }: Pick<Crash, 'tool'>): CrashRules | undefined =>
  LANGUAGES.find(({ name }) => name === tool)?.crashes;

/** Whether a crash is what `shows` asks for: its type, a family of types, or its tool. */
export function matchesType(crash: Pick<Crash, 'tool' | 'type'>, wanted: string): boolean {
  const type = crash.type.toLowerCase();
  const given = wanted.trim().toLowerCase();
  const words = given.replace(/[\s_-]+/g, '-');
  const toolNames = rulesOf(crash)?.panics ? ['panic'] : (TOOL_NAMES[crash.tool] ?? []);
  return (
    [words, given].includes(type) ||
    // An exception goes by its short name too.
    type.endsWith(`.${given}`) ||
    toolNames.includes(words.replaceAll('-', '').replace(/sanitizer$/, '')) ||
    FAMILIES.some(([name, types]) => name.test(words) && types.test(type))
  );
}

export const isNullUse = ({ type }: Crash): boolean => NULL_USE.test(type.toLowerCase());

export const isSameCrash = (a: Crash, b: Crash): boolean =>
  a.type === b.type && a.stack[0]?.name === b.stack[0]?.name;

/** A program goes on after UBSan's report, and has done its work by the time of a leak's. */
export const isFatal = ({ tool }: Crash): boolean => !['undefined', 'leak'].includes(tool);

export const isStackOverflow = (crash: Crash): boolean => matchesType(crash, 'stack-overflow');

/** Whether `crash` has the type of `reported`, or is an overrun like it under another name. */
export function isSameKind(reported: Crash, crash: Crash): boolean {
  const [first, second] = [reported.type.toLowerCase(), crash.type.toLowerCase()];
  // In Rust, a checked index is the fix for an unchecked one.
  if (rulesOf(crash)?.hasUncheckedCode && reported.tool !== crash.tool) return false;
  return (
    first === second ||
    (OUT_OF_BOUNDS.test(first) && (OUT_OF_BOUNDS.test(second) || STRAY_ACCESS.test(second)))
  );
}

/** A stack overflows in whichever function needs the next page. What identifies it is the functions that repeat. */
export function recursionOf<F extends { name: string }>(stack: F[]): F[] {
  const repeating = stack.filter((frame) =>
    stack.some((other) => other !== frame && other.name === frame.name),
  );
  return repeating.length > 0 ? repeating : stack.slice(0, stack.length < MOST_FRAMES ? 1 : undefined);
}

/** Equal for two crashes of one build that need not be told apart. */
export function identity(crash: Crash): string {
  const { type, stack } = crash;
  const frames = isStackOverflow(crash)
    ? [...new Set(recursionOf(stack).map(({ name }) => name))].sort()
    : stack.slice(0, 3).map(({ name, line }, depth) => (depth < 2 ? [name, line] : name));
  return JSON.stringify([type, frames]);
}
