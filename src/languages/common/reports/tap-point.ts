import { MAX_NAME } from './limits.ts';

/** One `ok` or `not ok` line, with what belongs to it. */
export interface TapPoint {
  ok: boolean;
  number?: string;
  title: string;
  /** It has a SKIP or TODO directive. */
  excused: boolean;
  /** A `# Subtest:` line came first, as in node:test and node-tap. */
  announced?: boolean;
  /** The line ends in `{`, so its subtests follow it. */
  opensBrace?: boolean;
  children?: TapPoint[];
  /** The lines of its YAML block, without the block's indentation. */
  yaml?: string[];
  /** Free text after a failure. */
  notes?: string[];
}

const POINT = /^(not )?ok(?:[ \t]+(\d+))?(?=[ \t]|$)/;
const EXCUSE = /(?:^|\s)#\s*(?:skip(?:ped)?|todo)\b/i;
/** node-tap and vitest write `# time=3ms`; bats writes `# timeout after 3s`. */
const TIMING = /(?:^|\s)# (?:time=[\d.]+m?s|timeout after \d+s)$/;

export function parsePoint(text: string): TapPoint | undefined {
  const match = POINT.exec(text);
  if (!match) return undefined;
  const rest = text.slice(match[0].length).trim();
  const opensBrace = rest.endsWith(' {');
  const excuse = rest.search(EXCUSE);
  const described = excuse < 0 ? rest : rest.slice(0, excuse);
  const untimed = opensBrace && TIMING.test(rest.slice(0, -2)) ? rest.slice(0, -2) : described;
  return {
    ok: !match[1],
    number: match[2]?.slice(0, 20),
    title: plainTitle(untimed.replace(TIMING, '').replace(/^-(?:\s|$)/, '')),
    excused: excuse >= 0,
    opensBrace,
  };
}

export function plainTitle(escaped: string): string {
  return escaped
    .trim()
    .slice(0, MAX_NAME)
    .replace(/\\([\\#])/g, '$1');
}

/** Reads one top-level key as text. Runners write YAML too loosely for a real parser. */
export function diagnostic(point: TapPoint, key: string): string | undefined {
  const lines = point.yaml ?? [];
  const start = lines.findIndex((line) => line.startsWith(`${key}:`));
  const value = lines[start]?.slice(key.length + 1).trim();
  if (value === undefined) return undefined;
  if (!/^(?:[|>][+-]?)?$/.test(value)) return /^(['"`]).*\1$/.test(value) ? value.slice(1, -1) : value;
  const below = lines.slice(start + 1);
  const end = below.findIndex((line) => /^\S/.test(line));
  return (end < 0 ? below : below.slice(0, end)).map((line) => line.slice(2)).join('\n');
}
