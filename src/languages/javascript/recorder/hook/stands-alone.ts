const LONGEST = 2000;
const FUNCTION_START = /^(async\s*)?(function\b|\(|[\w$]+\s*=>)/;
const NO_CODE =
  /\/\/.*|\/\*[\s\S]*?\*\/|(["'])(?:\\.|(?!\1)[^\\\n])*\1|(?<=[[(,=:!&|?>]\s*|return\s*)\/(?:\\.|\[(?:\\.|[^\]\\])*\]|[^/\\\n[])+\/\w*/g;
const TEMPLATE = /`(?:\\.|[^`\\])*`/g;
const DECLARED =
  /\bfunction\b([^()]*\([^()]*)\)|\(([^()]*)\)\s*(?::[^=()]+)?=>|([\w$]+)\s*=>|\b(?:var|let|const|catch)\b\W*([\w$]+)/g;
// Neither a member nor a key.
const USED = /(?<![\w$]|(?<!\.\.)\.)(?<![{,]\s*(?=[\w$]+\s*:))[A-Za-z_$][\w$]*/g;
const EVERYWHERE = new Set(
  `async await break case catch const continue default delete do else false finally for function if in instanceof let new
  null of return switch throw true try typeof undefined var void while arguments any as boolean number string unknown
  Array Boolean Buffer Date Error Infinity JSON Map Math NaN Number Object Promise RangeError RegExp Set String TypeError
  decodeURI decodeURIComponent encodeURI encodeURIComponent isFinite isNaN parseFloat parseInt`.split(/\s+/),
);

/**
 * Whether a function's text seems to use no name from around it, so that a probe can hold a copy. The hook has no
 * parser. A wrong yes costs one probe, which fails when it is first tried.
 */
export function standsAlone(source: string): boolean {
  if (source.length > LONGEST || !FUNCTION_START.test(source)) return false;
  const code = source
    .replace(TEMPLATE, (text) => `(${text.match(/(?<=\$\{)[^}]*/g)?.join('+') ?? ''})`)
    .replace(NO_CODE, '0');
  const declared = [...code.matchAll(DECLARED)].flatMap(([, ...parts]) => parts.join(' ').split(/[^\w$]+/));
  return (code.match(USED) ?? []).every((name) => EVERYWHERE.has(name) || declared.includes(name));
}
