// `inet_aton` and the URL standard's IPv4 parser read octal, hexadecimal and fewer than four parts.
// RFC 4291 §2.2 and §2.5.5 give an IPv6 address many spellings, and an IPv4 address a place in it.
import type { Random } from '../../random.ts';
import type { Rewrite } from './rewrite.ts';
import { replaceSome } from './text.ts';

const SPELLINGS: ((value: number) => string)[] = [
  (value) => `0${value.toString(8)}`,
  (value) => `0x${value.toString(16)}`,
  (value) => `0${value}`,
  (value) => `0X${value.toString(16).toUpperCase()}`,
  (value) => `000${value.toString(8)}`,
  (value) => `0x00${value.toString(16)}`,
  (value) => `+${value}`,
  (value) => `${value}.0`,
  (value) => `${value}e0`,
  (value) => `0o${value.toString(8)}`,
  (value) => `${value + 256}`,
  (value) => `${value + 2 ** 32}`,
  (value) => `-${value}`,
];

// One address from each block that RFC 6890 keeps off the internet, and the last of the larger ones.
const PRIVATE_V4 = [
  '127.0.0.1',
  '0.0.0.0',
  '127.1.2.3',
  '10.0.0.1',
  '192.168.0.1',
  '172.16.0.1',
  '169.254.0.1',
  '172.31.255.254',
  '100.64.0.1',
  '10.255.255.254',
  '127.255.255.254',
  '192.0.0.1',
  '198.18.0.1',
  '224.0.0.1',
];
const PRIVATE_V6 = [
  '::1',
  '::',
  '0:0:0:0:0:0:0:1',
  '::01',
  '0::1',
  '::0:1',
  '0000::0001',
  'fe80::1',
  'fd00::1',
  'fc00::1',
  'FE80::1',
  'febf::1',
  'fe80::1%1',
  'ff02::1',
];
const LOCAL_NAMES = ['localhost', 'localhost.', 'LOCALHOST', 'app.localhost'];
const HOST =
  /\[[\da-f:.]+\]|(?<![\w:])[\da-f]*::[\da-f:.]*|\b(?:0x[\da-f]+|\d+)(?:\.(?:0x[\da-f]+|\d+)){1,3}\b|\b(?:0x[\da-f]{8}|\d{8,12}|localhost)\b/gi;

function bytesOf(host: string): number[] | undefined {
  const parsed = URL.parse(`http://${host}/`)?.hostname ?? '';
  return /^[\d.]+$/.test(parsed) ? parsed.split('.').map(Number) : undefined;
}

function respellV4(bytes: number[], random: Random): string {
  const kept = random.pick([3, 3, 0, 1, 2]);
  const parts = [...bytes.slice(0, kept), bytes.slice(kept).reduce((whole, byte) => whole * 256 + byte, 0)];
  const spell = random.favor([String, ...SPELLINGS.slice(0, 6)]);
  const only = random.chance(0.5) ? random.favor([...parts.keys()]) : undefined;
  return (
    parts.map((part, index) => ((only ?? index) === index ? spell(part) : part)).join('.') +
    (random.chance(0.1) ? '.' : '')
  );
}

function asV6([a = 0, b = 0, c = 0, d = 0]: number[], random: Random): string {
  const low = random.pick([
    `${a}.${b}.${c}.${d}`,
    `${(a * 256 + b).toString(16)}:${(c * 256 + d).toString(16)}`,
  ]);
  return (
    random.favor(['::ffff:', '::FFFF:', '0:0:0:0:0:ffff:', '::', '::0:ffff:', '64:ff9b::', '::ffff:0:']) + low
  );
}

const hostRewrite = (
  name: string,
  weight: number,
  other: (bytes: number[], random: Random) => string,
): Rewrite => ({
  name,
  weight,
  when: new RegExp(HOST, 'i'),
  text: (text, { random }) =>
    replaceSome(text, HOST, random, (host) => {
      const own = random.chance(0.7) ? bytesOf(host) : undefined;
      const written = other(own ?? (bytesOf(random.favor(PRIVATE_V4)) as number[]), random);
      const needsBrackets =
        written.includes(':') && (host.startsWith('[') || text.includes('//') || random.chance(0.2));
      return needsBrackets ? `[${written}]` : written;
    }),
});

export const numbers: Rewrite[] = [
  {
    name: 'another spelling of a number',
    weight: 1.5,
    when: /\b\d+\b/,
    text(text, { random }) {
      const spell = random.favor(SPELLINGS);
      return replaceSome(text, /\b\d{1,15}\b/g, random, (digits) => spell(Number(digits)));
    },
  },
  hostRewrite('another spelling of an address', 6, respellV4),
  hostRewrite('an IPv4 address inside an IPv6 one', 3, asV6),
  hostRewrite('another private address', 3, (_, random) =>
    random.favor(random.pick([PRIVATE_V4, PRIVATE_V6, LOCAL_NAMES])),
  ),
  {
    name: 'another number',
    weight: 1,
    value(value, { random, dictionary }) {
      if (typeof value !== 'number') return undefined;
      const limit = dictionary.limit(random);
      return random.pick([
        0,
        -1,
        -value,
        value + 1,
        value - 1,
        value + 0.5,
        limit - 1,
        limit,
        limit + 1,
        2 ** 31,
        2 ** 32 + value,
        2 ** 53,
      ]);
    },
  },
];
