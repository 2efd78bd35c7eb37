import { randomUUID } from 'node:crypto';
import { readFileSync, rm, writeFileSync } from 'node:fs';
import { join } from 'node:path';

const LONG_CHARACTERS = 2 ** 20;

// A check may run hundreds of times, and keeps only a few of its runs.
const unusedFiles = new FinalizationRegistry<string>((file) => rm(file, { force: true }, () => {}));

// Apart, since the closures of one function keep alive what any of them holds.
function readerOf(file: string, latest: WeakRef<{ text: string }>): () => string {
  return () => {
    // A run is read several times in a row, and a copy for each reading would pile up.
    const copy = latest.deref() ?? { text: readFileSync(file, 'utf8') };
    latest = new WeakRef(copy);
    return copy.text;
  };
}

/** Gives a text back on request. Meanwhile a long one waits in a file of `folder`, and takes no memory. */
export function holdText(text: string, folder: string): () => string {
  if (text.length < LONG_CHARACTERS) return () => text;
  const file = join(folder, `${randomUUID()}.log`);
  try {
    writeFileSync(file, text, { flag: 'wx', mode: 0o600 });
  } catch {
    // A full disk must not lose what a run has shown.
    return () => text;
  }
  const read = readerOf(file, new WeakRef({ text }));
  unusedFiles.register(read, file);
  return read;
}
