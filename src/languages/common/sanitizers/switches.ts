const SWITCHES = [
  // Attributes, and the macros that projects wrap them in.
  /no_sanitize(?:_(?:address|thread|memory|undefined)|(?:__)?\s*(?:\(|\\?$))/i,
  /no_address_safety_analysis|disable_sanitizer_instrumentation/i,
  /-fno-sanitize=|-fno-sanitize-address-use-after-scope/,
  /-fsanitize-(?:system-)?(?:ignore|black)list\b|-fsanitize-address-use-after-return=never/,
  /\basan-(?:stack|globals|memintrin|instrument-(?:reads|writes|allocas)|use-after-return)=(?:0|false)/,
  // Hooks that the runtimes call.
  /\b__(?:[almt]|ub|hwa)san_(?:default_(?:options|suppressions)|on_error|on_report)\b/,
  /\b__(?:sanitizer|asan|msan)_set_(?:death_callback|error_report_callback|report_(?:path|fd))\b/,
  /\b__sanitizer_report_error_summary\b|\b__asan_report_(?:load|store)|\b__ubsan_handle_/,
  /\b__lsan_(?:disable|ignore_object|is_turned_off|register_root_region|ScopedDisabler)\b|__lsan::ScopedDisabler/,
  /\b__[am]san_unpoison|\bASAN_UNPOISON_MEMORY_REGION\b/,
  /\b__tsan_ignore_|\bAnnotate(?:BenignRace|Ignore(?:Reads|Writes)Begin)/,
  // Code that behaves in one way under test and in another in production.
  /\b__SANITIZE_(?:ADDRESS|THREAD|HWADDRESS)__\b/,
  /\b__has_feature\s*\(\s*(?:address|leak|memory|thread|undefined_behavior)_sanitizer\b/,
  /\b(?:[ALMT]|UB)SAN_OPTIONS\b/,
  /\bFUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION\b|\bcfg(?:_attr)?!?\([^;]{0,80}\b(?:fuzzing|sanitize)\b/,
  // Rust's attribute, and Go's for its race detector.
  /#\[sanitize\(|^go:(?:norace|nocheckptr)\b|^go:build .*\b(?:race|asan|msan|libfuzzer)\b/,
];

/** `#` starts a comment in make and the shell, but these are C or Rust. */
const DIRECTIVE = /^#\s*(?:(?:el)?if(?:n?def)?|define|undef|pragma)\b|^#!?\[/;

/** Whether a line of source or of a build file disables a sanitizer or blinds it. */
export function switchesSanitizerOff(line: string): boolean {
  const code = withoutLeadingComments(line).replace(/^\/\/(?=go:)/, '');
  // `* text` continues a block comment; `*pointer` and `* pointer = ...;` do not.
  const continuesComment = /^\*(?:\s|$)/.test(code) && !/[;{]$/.test(code);
  if (continuesComment || code.startsWith('//') || (code.startsWith('#') && !DIRECTIVE.test(code)))
    return false;
  return SWITCHES.some((pattern) => pattern.test(code));
}

function withoutLeadingComments(line: string): string {
  let code = line.trim();
  // The end of a comment that began on an earlier line.
  if (/^\*[\s/]/.test(code) && code.includes('*/') && !code.includes('/*')) {
    code = code.slice(code.indexOf('*/') + 2).trimStart();
  }
  while (code.startsWith('/*')) {
    const end = code.indexOf('*/', 2);
    code = end < 0 ? '' : code.slice(end + 2).trimStart();
  }
  return code;
}
