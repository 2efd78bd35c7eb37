export interface Line {
  text: string;
  /** False for a last line with no newline, which may have lost its end. */
  whole: boolean;
}

/** Yields lines one by one, without colors or trailing space: an array of them could outgrow the heap. */
export function* linesOf(output: string): Generator<Line> {
  for (let start = 0; start < output.length; ) {
    const newline = output.indexOf('\n', start);
    const end = newline < 0 ? output.length : newline;
    if (end > start) yield { text: withoutColors(output.slice(start, end)).trimEnd(), whole: newline >= 0 };
    start = end + 1;
  }
}

function withoutColors(text: string): string {
  // biome-ignore lint/suspicious/noControlCharactersInRegex: a color starts with ESC
  return text.includes('\x1b') ? text.replace(/\x1b\[[\d;]{0,32}m/g, '') : text;
}
