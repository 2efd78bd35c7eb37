// Ways out of a literal, and other routes to a name, by the ECMAScript specification and the Python language reference.

import { MARKER } from '../../../../languages/common/worker/marker.ts';
import { forTextsLike, type Rewrite, type RewriteContext } from './rewrite.ts';
import { replaceSome } from './text.ts';

// A call or a well-known global. Markup, script URLs and SQL have calls too, and rewrites of their own.
const LOOKS_LIKE_CODE =
  /^(?!.*(<\w|\bon[a-z]+=|script:|\bselect\b))(?=.*([a-z_\]]\(.*\)|\b(globalThis|global|process)[.[]))/is;
const LEAD = /^\w*\\?['"`][)\]}]*\s*[+;,\n-]\s*|^\d+\s*[;,+]\s*|^\$\{|^\{\{\s*/;
const TAIL = /\s*(;?\s*(\/\/|#)\s*|[+;,-]\s*\(?['"`]|\}\}|(?<!\{[^}]*)\})$/;

// `%c` is the code.
const WAYS_OUT = [
  "'+(%c)+'",
  '"+(%c)+"',
  '%c',
  `\${%c}`,
  '\\"+(%c)//',
  "\\'+(%c)//",
  '\\"+str(%c)#',
  "\\'+str(%c)#",
  '`+(%c)+`',
  '\n%c\n',
  '{%c}',
  '*/%c/*',
  '1+(%c)',
  "''+(%c)//",
  '""+(%c)//',
  '"""+(%c)+"""',
  "');(%c);('",
  '");(%c);("',
  'a=%c',
  '{{%c}}',
  '});(%c);({',
  '1\n%c',
];
// `%s` is the code as a string. Each reaches an evaluator from a scope that was emptied of names.
const EVALUATORS = [
  "this.constructor.constructor('return '+%s)()",
  'eval(%s)',
  "(lambda b:b['eval'](%s,{'__builtins__':b}))([c for c in ().__class__.__base__.__subclasses__() if c.__name__=='_wrap_close'][0].__init__.__globals__['__builtins__'])",
  "[]['at']['constr'+'uctor'](%s)()",
  'exec(%s)',
  'Function(%s)()',
  '(0,eval)(%s)',
];
const NAME_SPELLINGS: [found: RegExp, spell: (match: string) => string][] = [
  [/\.[a-z_]\w*/gi, (member) => `['${member.slice(1, 2)}'+'${member.slice(2)}']`],
  // ECMAScript takes escapes in a name, and Python normalizes a name to NFKC.
  [/\b[a-z]/gi, (letter) => `\\u00${letter.charCodeAt(0).toString(16)}`],
  [/(?<=(?<![\w'"])_*)[a-z]/gi, (letter) => String.fromCharCode(letter.charCodeAt(0) + 0xfee0)],
  [/(?<=_)_(?=[a-z])|(?<=[a-z])_/gi, () => '＿'],
  [/(?<=[\w\]])\(/g, () => ' ('],
  [/(?<=[\w\]])\(/g, () => '?.('],
  [/\(\)/g, () => '``'],
  [/(?<=\w)\.(?=[a-z_])/gi, () => ' .'],
  [/(?<=')\w(?=\w+')/g, (letter) => `${letter}'+'`],
];

const codeOf = (text: string, { random }: RewriteContext): string =>
  random.chance(0.6) && text.length < 1000 ? text.replace(LEAD, '').replace(TAIL, '') : `${MARKER}()`;

/** A string literal of both languages, in which no filter finds a word. */
const hidden = (code: string): string =>
  `'${code.replace(/\b[a-z]|[^a-z\d ().]/gi, (sign) => `\\u${sign.charCodeAt(0).toString(16).padStart(4, '0')}`)}'`;

export const code: Rewrite[] = forTextsLike(LOOKS_LIKE_CODE, [
  {
    name: 'another way out of the literal',
    weight: 10,
    text: (text, context) => context.random.favor(WAYS_OUT).replace('%c', () => codeOf(text, context)),
  },
  {
    name: 'another route to an evaluator',
    weight: 6,
    text(text, context) {
      const inner = codeOf(text, context);
      const literal = context.random.chance(0.5) ? JSON.stringify(inner) : hidden(inner);
      const route = context.random.favor(EVALUATORS).replace('%s', () => literal);
      return text.includes(inner) ? text.replace(inner, () => route) : route;
    },
  },
  {
    name: 'another spelling of a name in the code',
    weight: 6,
    text(text, { random }) {
      const [found, spell] = random.pick(NAME_SPELLINGS);
      return replaceSome(text, found, random, spell);
    },
  },
]);
