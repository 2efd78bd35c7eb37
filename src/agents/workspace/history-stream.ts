const ESCAPED: Record<string, string> = { a: '\x07', b: '\b', f: '\f', n: '\n', r: '\r', t: '\t', v: '\v' };

/** Git quotes a path as C would. Here a character stands for a byte. */
const unquote = (path: string): string =>
  path.startsWith('"')
    ? path
        .slice(1, -1)
        .replace(/\\([0-7]{3}|.)/g, (_, code: string) =>
          code.length === 3 ? String.fromCharCode(Number.parseInt(code, 8)) : (ESCAPED[code] ?? code),
        )
    : path;

const quote = (path: string): string =>
  `"${path.replace(/[^\w./-]/g, (byte) => `\\${byte.charCodeAt(0).toString(8).padStart(3, '0')}`)}"`;

/** The output of `git fast-export --no-data`, with `subfolder` as its root and without the paths that are left. */
export function rerooted(stream: Buffer, subfolder: string, isLeft: (path: string) => boolean): Buffer {
  const text = stream.toString('latin1');
  const prefix = subfolder && Buffer.from(`${subfolder}/`).toString('latin1');
  const parts: string[] = [];
  for (let start = 0; start < text.length; ) {
    const lineEnd = text.indexOf('\n', start) + 1 || text.length;
    const line = text.slice(start, lineEnd);
    // A commit's message follows its length, and may hold any line.
    const end = lineEnd + Number(/^data (\d+)\n/.exec(line)?.[1] ?? 0);
    const [, change, written = ''] = /^(M \d+ \w+|D) ([^\n]+)\n/.exec(line) ?? [];
    const path = unquote(written);
    const inner = path.slice(prefix.length);
    if (!change) parts.push(text.slice(start, end));
    else if (path.startsWith(prefix) && !isLeft(Buffer.from(inner, 'latin1').toString()))
      parts.push(`${change} ${quote(inner)}\n`);
    start = end;
  }
  return Buffer.from(parts.join(''), 'latin1');
}
