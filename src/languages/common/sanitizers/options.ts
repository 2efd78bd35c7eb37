type Flags = Record<string, string>;

const OWN_FLAGS: Record<string, Flags> = {
  ASAN_OPTIONS: {},
  LSAN_OPTIONS: {},
  MSAN_OPTIONS: {},
  TSAN_OPTIONS: {},
  // By default UBSan prints one line and calls every error `undefined-behavior`. It is not told to halt: its
  // reports are read whatever the exit status, and halting would hide the ASan report that often comes next.
  UBSAN_OPTIONS: { print_stacktrace: '1', report_error_type: '1' },
};

/**
 * The variables that make sanitizers report in full. With `logPrefix`, they write to `logPrefix.PID`, where a
 * muted stderr hides nothing, and announce themselves. Flags in `existing` win.
 */
export function sanitizerEnvironment(
  existing: Record<string, string>,
  logPrefix?: string,
): Record<string, string> {
  const common: Flags = {
    // 2: the program cannot put a handler of its own in place of the sanitizer's.
    handle_segv: '2',
    handle_sigbus: '2',
    // Where gcc links ASan with UBSan, the summary is the only part of a UBSan report that reaches the log.
    print_summary: '1',
    ...(logPrefix !== undefined && { log_path: quoted(logPrefix), verbosity: '1' }),
  };
  // One runtime reads several of these variables, and the last one read wins. So a common flag that the case
  // sets in any of them must have that value in all of them.
  for (const variable of Object.keys(OWN_FLAGS)) {
    for (const [, name = '', value = ''] of (existing[variable] ?? '').matchAll(FLAG)) {
      if (Object.hasOwn(common, name)) common[name] = value;
    }
  }
  return Object.fromEntries(
    Object.entries(OWN_FLAGS).map(([variable, own]) => {
      const ours = Object.entries({ ...common, ...own }).map(([name, value]) => `${name}=${value}`);
      return [variable, [...ours, existing[variable]].filter(Boolean).join(':')];
    }),
  );
}

/** The sanitizers' variables with one flag more, which wins over the others. */
export const withSanitizerFlag = (existing: Record<string, string>, flag: string): Record<string, string> =>
  Object.fromEntries(Object.keys(OWN_FLAGS).map((name) => [name, `${existing[name] ?? ''}:${flag}`]));

const FLAG = /(?:^|[\s:,])(\w+)=("[^"]*"|'[^']*'|[^\s:,]*)/g;

/** Spaces, colons and commas end a value that is not in quotes. */
function quoted(value: string): string {
  return value.includes('"') ? `'${value}'` : `"${value}"`;
}
