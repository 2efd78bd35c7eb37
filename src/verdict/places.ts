export interface Place {
  file: string;
  line: number;
}

// As V8, Go, Rust, Java and the sanitizers write a frame, and as Python does.
const FRAME = /(?<![\w@+./-])([\w@+./-]{1,300}\.\w{1,10})(?::|", line )(\d{1,7})/g;

/** The lines of these files that a trace or a message names, in its order. A name that fits several files is passed over. */
export function placesIn(text: string, files: ReadonlySet<string>): Place[] {
  const find = (name: string): string | undefined => {
    const path = name.replace(/^\/*sandbox\/tree\/|^(\.\.?\/)+/, '');
    if (files.has(path)) return path;
    const fitting = path.startsWith('/') ? [] : [...files].filter((file) => file.endsWith(`/${path}`));
    return fitting.length === 1 ? fitting[0] : undefined;
  };
  return [...text.matchAll(FRAME)].slice(0, 20).flatMap(([, name = '', line]) => {
    const file = find(name);
    return file ? { file, line: Number(line) } : [];
  });
}
