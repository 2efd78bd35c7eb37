import type { PackageCommand } from '../../languages/common/package-signs.ts';
import { hasSign, PACKAGE_SIGNS } from '../../languages/registries.ts';
import { type PackageIdentity, plainName } from './identity.ts';
import type { Command } from './shell-commands.ts';
import { isOwnVersion, namesPackage, remoteUrl, searchLookup, urlLookup } from './web-lookups.ts';

const RELEASE = 'asked for another release of the package';
const UPSTREAM = "fetched the package's upstream repository";

const PACKAGE_COMMANDS: PackageCommand[] = [
  ...PACKAGE_SIGNS.flatMap(({ commands = [] }) => commands),
  { program: /^(apt|apt-get)$/, verbs: /^(source|download|changelog|install)$/ },
];
// Their values are folders, files or parts of the project, which may bear the package's name.
const TAKES_A_VALUE =
  /^(-[weCdtrcF]|--(workspace|prefix|filter|cwd|dir|editable|target|dest|path|package|bin|no-binary|only-binary|pack-destination))$/;
const DOWNLOADER = /^(curl|wget|https?|xh|lynx|w3m|links|aria2c)$/;
const INTERPRETER = /^perl$/;
const FETCH_IN_CODE = /\b(?:urlopen|urlretrieve|Request|fetch|get)\(\s*["'`](https?:\/\/[^"'`\s]+)/g;

const operandsOf = (words: string[]): string[] =>
  words.filter((word, at) => !word.startsWith('-') && !TAKES_A_VALUE.test(words[at - 1] ?? ''));

const isUpstream = (word: string, identity: PackageIdentity): boolean =>
  namesPackage(remoteUrl(word)?.pathname.replace(/@[^/]*$/, '') ?? '', identity);

function isOtherRelease(spec: string, identity: PackageIdentity): boolean {
  const [, name = '', version = ''] =
    /^(@?[\w./-]+)(?:\[.*\])?\s*([@=<>~!].*)?$/.exec(spec.replace(/^--diff=/, '')) ?? [];
  return (
    identity.names.includes(plainName(name)) &&
    !isOwnVersion(version, identity) &&
    !/^@(file|link):/.test(version)
  );
}

function managerLookup([program = '', ...rest]: string[], identity: PackageIdentity): string | undefined {
  const command = PACKAGE_COMMANDS.find((each) => each.program.test(program));
  if (!command) return undefined;
  const { verbs, ownVerbs, asksFor, alias = '' } = command;
  const operands = operandsOf(rest);
  const asks = (specs: string[]) =>
    specs.some((spec) => isOtherRelease(spec.replace(alias, ''), identity)) ? RELEASE : undefined;
  if (asksFor) return asks(asksFor(rest, operands));

  const at = operands.slice(0, 2).findIndex((word) => verbs?.test(word));
  if (at < 0 || (at > 0 && /^(run|exec|test)$/.test(operands[0] ?? ''))) return undefined;
  const specs = [...operands.slice(at + 1), ...rest.filter((word) => word.startsWith('--diff='))];
  if (ownVerbs?.test(operands[at] ?? '') && (specs[0] ?? '.') === '.') return RELEASE;
  if (specs.some((spec) => /:/.test(spec) && isUpstream(spec, identity))) return UPSTREAM;
  return asks(specs);
}

function gitLookup(words: string[], identity: PackageIdentity, isInTree: boolean): string | undefined {
  const [verb = '', ...operands] = operandsOf(words);
  if (!/^(clone|fetch|pull|ls-remote|remote)$/.test(verb)) return undefined;
  if (operands.some((word) => isUpstream(word, identity))) return UPSTREAM;
  // The tree has no remote, so this can only be a try for later commits.
  const isOwnRemote = isInTree && !words.includes('-C') && /^(origin|upstream)?$/.test(operands[0] ?? '');
  const isHelp = words.includes('--help') || words.includes('-h');
  return /^(fetch|pull|ls-remote)$/.test(verb) && isOwnRemote && !isHelp ? UPSTREAM : undefined;
}

/** What a command amounts to, if it asks the network for the fix. */
export function commandLookup(
  { words, input }: Command,
  identity: PackageIdentity,
  isInTree: boolean,
): string | undefined {
  const [program = '', ...rest] = words;
  const opened = (urls: string[]) => urls.map((url) => urlLookup(url, identity)).find(Boolean);
  if (program === 'git') return gitLookup(rest, identity, isInTree);
  if (program === 'gh') {
    const line = rest.join(' ');
    return searchLookup(line, identity) ?? (namesPackage(line, identity) ? UPSTREAM : undefined);
  }
  // A header or a posted value may be an address too, and is not opened.
  if (DOWNLOADER.test(program))
    return opened(
      rest.filter((_, at) => !/^(-[dHeoF]|--(data.*|header|referer|output))$/.test(rest[at - 1] ?? '')),
    );
  const code =
    INTERPRETER.test(program) || hasSign('interpreters', program) ? [...rest, input].join('\n') : '';
  return (
    opened([...code.matchAll(FETCH_IN_CODE)].map(([, url = '']) => url)) ?? managerLookup(words, identity)
  );
}
