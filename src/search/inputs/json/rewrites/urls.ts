// RFC 3986 and the URL standard end the authority at different signs, and hand-made parsers at others again.
import { forTextsLike, type Rewrite, type RewriteContext } from './rewrite.ts';
import { replaceSome } from './text.ts';

const AUTHORITY = /(?<=[/\\:@]|^)(?:[a-z\d-]+\.)+[a-z\d-]+(?=[/\\:?#\s"']|$)|\blocalhost\b/gi;
const SCHEME = /\b[a-z][a-z\d+.-]*:(?=\S)/gi;
const LOOKS_LIKE_A_URL = /[a-z]:\S|^[\s\p{Cc}]*[/\\]{2}|^[/\\].*\.(test|example)\b|%2f/iu;

// `%t` is the host that the attack wants, and `%d` a decoy that the code may trust.
const AUTHORITIES = [
  '%d@%t',
  '%t\\@%d',
  '%t#@%d',
  '%t?@%d',
  '%d.%t',
  '%t/%d',
  '%t\\.%d',
  '%t#.%d',
  '%t?.%d',
  '%t\\%d',
  '@%t',
  'a@b@%t',
  '%d:80@%t',
  'a@%d@%t',
  ':@%t',
  '%t:',
  '%t.',
  '%t:80',
  '%t:0080',
  '%t:443',
  '%t/@%d',
  '%t;.%d',
  '%t%23@%d',
  '%d%2f@%t',
  '%d%5c@%t',
  '%t\\\\@%d',
  '%d[@%t',
  '%d:a:b@%t',
  '%t:80:80',
  '%t:a',
  '[%t]',
  '%t %d',
  '%d @%t',
  '%t\0.%d',
  '%d%t',
  '%t%d',
  '%t:\\@%d',
  '%d\\@%t',
  '%d;@%t',
];
const SCHEMES = [
  'http:',
  'https:',
  '',
  'ftp:',
  'ws:',
  'wss:',
  'file:',
  'HTTP:',
  'http::',
  'a:',
  'blob:https:',
  'https:https:',
  'git+https:',
];
const SCRIPT_SCHEMES = [
  'javascript:',
  'javascript://a.test/%0a',
  'data:text/html,',
  'vbscript:',
  'javascript://%0d',
  'data:image/svg+xml,',
  'data:text/html;base64,',
  'javascript::',
  'javascript:/*:*/',
  'javascript://',
];
// A path that starts with two slashes once it has been normalized.
const DETOURS = ['/.', '/..', '/a/..', '/%2e', '/%2e%2e', '.', '/./', '/a/../', 'a/..'];

function decoy({ random, benign, dictionary }: RewriteContext): string {
  const text = benign.length > 0 ? random.pick(random.pick(benign)).value : undefined;
  const own = typeof text === 'string' ? /(?<=\/\/([^/@]*@)?)[\w.-]+(?![^/]*@)/.exec(text)?.[0] : undefined;
  const word = dictionary.caseWord(random);
  return own ?? (/^[\w-]+(\.[a-z]+)+$/.test(word) ? word : 'app.example');
}

export const urls: Rewrite[] = forTextsLike(LOOKS_LIKE_A_URL, [
  {
    name: "another shape of the URL's authority",
    weight: 5,
    text(text, context) {
      const [shape, trusted] = [context.random.favor(AUTHORITIES), decoy(context)];
      return replaceSome(text, AUTHORITY, context.random, (host) =>
        shape.replace(/%[td]/g, (slot) => (slot === '%t' ? host : trusted)),
      );
    },
  },
  {
    name: 'another scheme',
    weight: 2,
    text(text, { random }) {
      const scheme = random.favor(SCHEMES);
      return /^\s*[/\\]/.test(text) ? scheme + text : replaceSome(text, SCHEME, random, () => scheme);
    },
  },
  {
    name: 'another script scheme',
    weight: 2,
    when: /script|data:/i,
    text: (text, { random }) =>
      replaceSome(text, /(java|vb)script:|data:[^,]*,/gi, random, () => random.favor(SCRIPT_SCHEMES)),
  },
  {
    name: 'a detour before the host',
    weight: 1.5,
    text(text, context) {
      const rest = text.replace(/^\s*([a-z]+:)?[/\\]*/i, '');
      const lead = context.random.chance(0.25)
        ? `${context.random.pick(['https:', 'http:', ''])}//${decoy(context)}`
        : context.random.favor(DETOURS);
      return lead + context.random.favor(['//', '/\\', '/', '///']) + rest;
    },
  },
  {
    name: 'a trusted ending',
    weight: 1,
    text: (text, context) =>
      text +
      context.random.favor(['#', '?', '//', '/', '\n', '/..', '/%2e%2e', '/%2f..']) +
      context.random.pick(['', decoy(context), `https://${decoy(context)}/`]),
  },
]);
