import { withSourceUnpacked } from '../../patch/unpack.ts';
import { type Html, html, lines } from './html.ts';

type DiffLineKind = 'file' | 'hunk' | 'add' | 'del' | 'same';

const HUNK = /^@@ -\d+(?:,(\d+))? \+\d+(?:,(\d+))? @@/;
const FILE_HEADER = /^(diff |index |--- |\+\+\+ |(new|deleted) file |rename (from|to) )/;

/** Reads lines in order. A hunk's counts tell a removed `-- comment` from a file's header. */
function lineReader(): (line: string) => DiffLineKind {
  let [old, fresh] = [0, 0];
  return (line) => {
    if (line.startsWith('@@')) {
      const counts = HUNK.exec(line);
      [old, fresh] = counts ? [Number(counts[1] ?? 1), Number(counts[2] ?? 1)] : [0, 0];
      return 'hunk';
    }
    if (((old <= 0 && fresh <= 0) || line.startsWith('diff ')) && FILE_HEADER.test(line)) return 'file';
    const sign = line.charAt(0);
    if (sign !== '+' && sign !== '\\') old--;
    if (sign !== '-' && sign !== '\\') fresh--;
    return sign === '+' ? 'add' : sign === '-' ? 'del' : 'same';
  };
}

/** A diff as it was written, in color. It need not be valid. */
export function diffView(text: string): Html {
  const kindOf = lineReader();
  const runs: { kind: DiffLineKind; text: string }[] = [];
  for (const line of withSourceUnpacked(text).replace(/\n$/, '').split('\n')) {
    const [kind, last] = [kindOf(line), runs.at(-1)];
    if (last?.kind === kind) last.text += `${line}\n`;
    else runs.push({ kind, text: `${line}\n` });
  }
  return html`<pre class="diff" tabindex="0"><code>${runs.map(
    (run) => html`<span class="${run.kind}">${lines(run.text)}</span>`,
  )}</code></pre>`;
}
