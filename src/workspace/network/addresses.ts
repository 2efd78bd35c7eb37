// The registries that the user's settings name.

import { descendants, elementsAt, textAt } from '../../languages/common/xml.ts';
import type { Setting } from '../ini.ts';
import { HOLDS_A_SECRET, type NetworkSettings } from '../network-settings.ts';

export type Tool = 'npm' | 'pip' | 'go' | 'cargo' | 'maven';

export interface Registry {
  tool: Tool;
  /** As the user gave it, with any login. */
  url: URL;
  /** Maven's id for it, or uv's name. */
  name?: string;
}

const VARIABLES: [Tool, RegExp][] = [
  ['npm', /^(npm_config|yarn|corepack)_/i],
  ['pip', /^(pip|uv)_/i],
  ['go', /^GO/],
  ['cargo', /^CARGO_/],
];

export const isProxySetting = (key: string): boolean => /proxy$/i.test(key) && !key.startsWith('GO');

/** Whether a setting is a credential, or names a file that is one. */
export const isCredential = (key: string): boolean =>
  HOLDS_A_SECRET.test(key) || /^(npm_config_)?(\/\/|cert$)|client.cert$/i.test(key);

/** Matches each address in a setting. Go separates them by commas and bars, which elsewhere may be part of a password. */
export const addressPattern = (key: string): RegExp =>
  key.startsWith('GO') ? /https?:\/\/[^\s,|]+/gi : /https?:\/\/\S+/gi;

/** One tool's settings under the names that its file gives them. A variable outranks the file. */
export function settingsOf(
  { variables, ...files }: NetworkSettings,
  tool: 'npm' | 'pip',
): Map<string, string> {
  const prefix = tool === 'npm' ? /^npm_config_/i : /^pip_/i;
  const given = variables
    .filter(([name]) => prefix.test(name))
    .map(([name, value]): Setting => {
      const key = name.replace(prefix, '');
      return [key.startsWith('//') ? key : key.toLowerCase().replace(/(?!^)_/g, '-'), value];
    });
  return new Map([...files[tool], ...given]);
}

function registriesIn(tool: Tool, [key, value]: Setting): Registry[] {
  // pip's `cert` is an authority's, and names no address either.
  if (isProxySetting(key) || isCredential(key)) return [];
  return [...value.matchAll(addressPattern(key))].flatMap(({ 0: written, index }) => {
    const url = URL.parse(written);
    return url ? { tool, url, name: /([\w.-]+)=$/.exec(value.slice(0, index))?.[1] } : [];
  });
}

export function listRegistries(settings: NetworkSettings): Registry[] {
  const ofMaven = ['mirrors', 'profiles']
    .flatMap((list) => elementsAt(settings.maven, list).flatMap(descendants))
    .filter((item) => textAt(item, 'blocked') !== 'true')
    .flatMap((item) =>
      registriesIn('maven', ['url', textAt(item, 'url')]).map((each) => ({
        ...each,
        name: textAt(item, 'id'),
      })),
    );
  return [
    // Variables come first, and a file's later lines before its earlier ones, since the first login that fits is used.
    ...VARIABLES.flatMap(([tool, pattern]) =>
      settings.variables.filter(([name]) => pattern.test(name)).flatMap((each) => registriesIn(tool, each)),
    ),
    ...(['npm', 'pip', 'cargo'] as const).flatMap((tool) =>
      settings[tool].flatMap((each) => registriesIn(tool, each)).reverse(),
    ),
    ...ofMaven,
  ];
}
