// The POSIX shell's quoting (§2.2), substitution (§2.6.3) and lists (§2.9.3), and how programs read their options.

import { MARKER } from '../../../../languages/common/worker/marker.ts';
import { forTextsLike, type Rewrite, type RewriteContext } from './rewrite.ts';

// An operator and then a command: a name with an argument, or one that attacks use alone.
const COMMAND =
  /(?:[;&|`\n]|\$\()[ \t]*(?!(?:drop|delete|select|insert|update)\s)((?:[\w./-]*[a-z](?= +[\w./>$'"-]|>)|(?:id|whoami|uname|pwd|ls|\w*marker)(?=$|[\s;&|`)#]))[^;&|`)#\n]*)/i;
const OPTION = /^-{1,2}[a-z][\w-]*[= ].*\w+ [\w./>]/i;

// `%c` is the command.
const LISTS = ['$(%c)', '`%c`', '\n%c\n', ';%c;', '|%c', '&&%c', '&%c', '||%c', ';%c #', '\n%c #', ' <(%c)'];
// `%l` is the list. It leaves a quoted word, also where the first quote is escaped, or each one with a backslash.
const QUOTINGS = ['%l', "'%l'", '"%l"', "'%l #", '"%l #', '\\"%l #', "\\'%l #", "''%l #", '""%l #', '\\%l'];
const SPELLINGS: ((command: string) => string)[] = [
  (command) => command.replaceAll(' ', `\${IFS}`),
  (command) => command.replaceAll(' ', '\t'),
  (command) => command.replace(/^./, "$&''"),
  (command) => command.replace(/^./, '$&\\'),
  (command) => command.replace(/^./, '$&""'),
  (command) => command.replace(/^./, `$&\${x}`),
];

// The attack's own command is one that a case's judge knows. The marker needs no blank.
const commandOf = (text: string, { random }: RewriteContext): string =>
  (random.chance(0.7) && COMMAND.exec(text)?.[1]?.replace(/\s+['"]?$/, '')) || MARKER;

export const shell: Rewrite[] = forTextsLike(COMMAND, [
  {
    name: 'another shell operator',
    weight: 10,
    text: (text, context) =>
      text.slice(0, Math.max(0, text.search(/[;&|`\n]|\$\(/))) +
      context.random.favor(LISTS).replace('%c', () => commandOf(text, context)),
  },
  {
    name: "a way out of the shell's quotes",
    weight: 10,
    text(text, context) {
      const list = context.random.favor(LISTS).replace('%c', () => commandOf(text, context));
      return (/^[\w./:@-]*/.exec(text)?.[0] ?? '') + context.random.favor(QUOTINGS).replace('%l', () => list);
    },
  },
  {
    name: 'another spelling of the command',
    weight: 4,
    text(text, { random }) {
      const command = COMMAND.exec(text)?.[1]?.trim();
      return command && text.replace(command, random.favor(SPELLINGS));
    },
  },
  {
    name: 'another spelling of the option',
    weight: 10,
    when: OPTION,
    text(text, { random }) {
      const [, name = '', value = ''] = /^-+([\w-]+)[= ](.*)/s.exec(text) ?? [];
      // `getopt_long` takes any unique prefix, and a short option's value may be joined to it.
      const letter = random.pick([name.charAt(0), name.charAt(0).toUpperCase()]);
      const prefix = name.slice(0, 1 + random.below(name.length));
      return random.favor([`--${prefix}=`, `-${letter}`, `-${letter} `, `--${name} `, `-v${letter}`]) + value;
    },
  },
]);
