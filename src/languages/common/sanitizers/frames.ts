import type { Frame } from '../crash.ts';

/** Functions of the runtimes, of allocation and of process start-up: the same in every report. */
const IGNORED_FUNCTIONS = [
  /^_*(?:interceptor_|[almt]san_|ubsan_|sanitizer_|patchassay_)/,
  /\b(?:__(?:[almt]san|ubsan|sanitizer|interception)|fuzzer)::/,
  /^(?:abort|raise|gsignal|memalign|__assert_fail\w*|__pthread_kill\w*)$/,
  /^(?:malloc|calloc|realloc|reallocarray|free|strn?dup|aligned_alloc|posix_memalign|operator (?:new|delete)(?:\[\])?)$/,
  /^(?:mem(?:cpy|move|set|cmp|chr)|bcmp|strn?(?:cpy|cat|cmp|len)|strr?chr|strstr|v?(?:f|s|sn)?printf|printf_common|puts)$/,
  /^(?:__libc_start_\w+|_start|start_thread|_*clone3?|pthread_create)$/,
];
/** Where those functions live when a frame names its source file or library. */
const IGNORED_PLACES =
  /libsanitizer\/|compiler-rt\/|\blib(?:[almt]|ub)san\.so|libclang_rt\.|\blibc\.so|\/sysdeps\/|\/rustc\/|\/rustlib\/src\//;

export function isFrame(line: string): boolean {
  return /^\s*#\d+ /.test(line);
}

/** Without symbols, its name is `module+offset`. Undefined for a frame that is ignored. */
export function readFrame(line: string): Frame | undefined {
  const name = frameName(line);
  const [, file, number] = / ([^\s:]+):(\d+)(?::\d+)?(?: \(.*\))?$/.exec(line.slice(-400)) ?? [];
  return name ? { name, ...(file && { file, line: Number(number) }) } : undefined;
}

function frameName(line: string): string | undefined {
  const frame = line
    .trim()
    .replace(/^#\d+ +(?:0x[\da-f]+ +)?(?:in )?/, '')
    .replace(/ \(BuildId: [\da-f]+\)$/, '');
  if (IGNORED_PLACES.test(frame)) return undefined;
  if (frame.startsWith('(')) return /[/(]([^/()]+\+0x[\da-f]+)\)$/.exec(frame.slice(-200))?.[1];
  const name = functionName(frame);
  return !name || IGNORED_FUNCTIONS.some((pattern) => pattern.test(name)) ? undefined : name;
}

/** Drops parameters, the place and the compiler's clone suffixes, which an honest patch may change. */
function functionName(frame: string): string {
  const text = frame.replaceAll('(anonymous namespace)::', '').replace(/::h[\da-f]{16}\b/, '');
  const word = /^([\w$]+)(?:\.[\w.]+)?(?: [^(]*$| [^( ]* \(| \(|$)/.exec(text)?.[1];
  if (word) return word;
  const parameters = text.search(/(?<!operator)\(/);
  return (parameters < 0 ? text.split(' ', 1).join('') : text.slice(0, parameters)).trim();
}
