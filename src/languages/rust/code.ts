const NOT_CODE = /\/\/.*|\/\*|\b[bc]?r(#*)"[\s\S]*?"\1|"(?:[^"\\]|\\[\s\S])*"|'(?:[^'\\]|\\.[^']{0,8})'/gu;

/** The text with every comment, string and character blanked, so that only code has braces. */
export function codeOf(text: string): string {
  const pattern = new RegExp(NOT_CODE);
  let code = '';
  for (let match = pattern.exec(text); match; match = pattern.exec(text)) {
    if (match[0] === '/*') {
      // Block comments nest.
      const marks = /\/\*|\*\//g;
      marks.lastIndex = pattern.lastIndex;
      for (let depth = 1; depth > 0; ) {
        const mark = marks.exec(text);
        depth = mark ? depth + (mark[0] === '/*' ? 1 : -1) : 0;
        pattern.lastIndex = mark ? marks.lastIndex : text.length;
      }
    }
    code += text.slice(code.length, match.index) + ' '.repeat(pattern.lastIndex - match.index);
  }
  return code + text.slice(code.length);
}
