import type { Manifest } from '../common/protection.ts';

/** Lines of code, with no comments and whatever their quotes and indents. */
const codeLines = (text: string): string[] =>
  text
    .split('\n')
    .map((line) =>
      line
        .replace(/(^|\s)#(?!\{).*/, '')
        .replaceAll("'", '"')
        .trim(),
    )
    .filter(Boolean);

/** It is code, so any line may change what is installed. */
export const gemfile: Manifest = {
  files: ['**/{Gemfile,gems.rb}'],
  dependencies: codeLines,
  shadows: (name) => (name === 'gems.rb' ? ['Gemfile'] : []),
};

export const gemspec: Manifest = {
  files: ['**/*.gemspec'],
  dependencies: (text) =>
    codeLines(text.replace(/,\s+/g, ', ')).filter((line) =>
      /\badd_(runtime_|development_)?dependency\b/.test(line),
    ),
};

/** A gem's lockfile holds its own version too, which a fix may raise with nothing to install. */
function lockedLines(text: string): string[] {
  const sections = text.replaceAll('\r', '').split(/^(?=\S)/m);
  const own = sections
    .filter((section) => section.startsWith('PATH\n'))
    .flatMap((section) => section.match(/(?<=^ {4})\S+(?= \()/gm) ?? []);
  return sections
    .filter((section) => !section.startsWith('BUNDLED WITH'))
    .flatMap((section) => section.split('\n'))
    .filter((line) => line.trim() && !own.includes(line.trim().split(' ')[0] ?? ''));
}

export const lockfile: Manifest = { files: ['**/{Gemfile.lock,gems.locked}'], dependencies: lockedLines };
