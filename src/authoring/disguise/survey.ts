// A name is renamed by its spelling, everywhere or nowhere. So one doubtful use keeps it.

import { isTestFile } from '../../languages/files.ts';
import { isOwnPath } from '../../syntax/own-code.ts';
import { ROLES, type Role } from './definitions.ts';
import type { DisguisedLanguage } from './nodes.ts';
import type { Code, Text } from './texts.ts';
import { isCompound, wordsIn } from './words.ts';

export interface NameToDisguise {
  name: string;
  role: Role;
  /** The language of its first definition. */
  language: DisguisedLanguage;
  /** A string or a command has it. */
  isQuoted: boolean;
  isOnlyInTests: boolean;
  isInOneFile: boolean;
}

const WORTH_RENAMING = /^_?[A-Za-z]\w{2,}$/;
/** Compilers, runners and frameworks look for these, and no library need spell them out. */
const CONVENTIONS =
  /^(main|init|self|cls|TestMain|serialVersionUID|pytestmark|(set[uU]p|tear[dD]own)\w*)$|^(_[A-Z][A-Z_\d]*$|Example|LLVMFuzzer|(PyInit|Java|JNI|pytest|do|visit)_)/;

const isCallable = (role: Role | undefined): boolean => role === 'type' || role === 'function';
const isProduct = ({ place, path }: Text): boolean =>
  place !== 'case' && isOwnPath(path) && !isTestFile(path);

function findDefined(texts: Text[]): Map<string, NameToDisguise> {
  const defined = new Map<string, NameToDisguise>();
  for (const text of texts) {
    if (text.kind !== 'code') continue;
    const { language } = text.code;
    const isOnlyInTests = !isProduct(text);
    for (const [name, role] of text.code.defined) {
      const known = defined.get(name) ?? {
        name,
        role,
        language,
        isOnlyInTests,
        isQuoted: false,
        isInOneFile: true,
      };
      if (ROLES.indexOf(role) < ROLES.indexOf(known.role)) known.role = role;
      known.isOnlyInTests &&= isOnlyInTests;
      defined.set(name, known);
    }
  }
  return defined;
}

class NameSurvey {
  readonly kept = new Set<string>();
  /** The first or last part of names that code puts together, as in `'on_' + event` or `on_##event`. */
  readonly parts = new Set<string>();
  readonly defined: Map<string, NameToDisguise>;

  constructor(texts: Text[]) {
    this.defined = findDefined(texts);
  }

  keep(names: string[]): void {
    for (const name of names) if (this.defined.has(name)) this.kept.add(name);
  }

  /** Only a function or a type with a compound name is surely meant by a string, and is renamed in it. */
  quote(text: string, from: 'product' | 'test' | 'command'): void {
    const isSentence = /\w \w/.test(text);
    for (const word of new Set(wordsIn(text))) {
      const candidate = this.defined.get(word);
      if (!candidate) continue;
      candidate.isQuoted = true;
      const isMeant = from !== 'product' || (isSentence && text.includes(`${word}(`));
      const mayGo = isCompound(word) ? isCallable(candidate.role) && isMeant : from === 'test' && isSentence;
      if (!mayGo) this.kept.add(word);
    }
    // An option such as `--dry-run` becomes `dry_run`.
    this.keep((text.match(/(?<=--)[\w-]+/g) ?? []).map((option) => option.replaceAll('-', '_')));
    const part = /^(\w+_|_\w+)(%s|\{\w*\})?$/.exec(text.length < 50 ? text : '')?.[1];
    if (part && from === 'product' && /[a-z]{2}/i.test(part)) this.parts.add(part);
  }

  readCode(text: Text, { language, zones, wire, members, keywords }: Code): void {
    const roleOf = (name: string) => this.defined.get(name)?.role;
    this.keep(wire);
    this.keep(members.filter((name) => roleOf(name) === 'local'));
    this.keep(keywords.filter(({ callee }) => !isCallable(roleOf(callee))).map(({ name }) => name));
    const from = isProduct(text) ? 'product' : 'test';
    for (const { kind, start, end } of zones)
      if (kind === 'string') this.quote(text.content.slice(start, end), from);
    if (language !== 'c') return;
    const pasted = text.content.match(/\b\w+(?= ?##)|(?<=## ?)\w+/g) ?? [];
    for (const part of pasted) if (part.length > 2) this.parts.add(part);
  }
}

/** The project's own names that may be renamed, as far as its files and the case's tell. */
export function findCandidates(texts: Text[]): NameToDisguise[] {
  const survey = new NameSurvey(texts);
  const firstFile = new Map<string, string>();
  for (const text of texts) {
    // A module or a program may be named for its file. A Java file follows its class instead.
    survey.keep(wordsIn(text.place === 'case' ? text.path : text.path.replace(/\w+\.java$/, '')));
    if (text.kind === 'data') survey.keep(wordsIn(text.content));
    if (text.kind === 'command') survey.quote(text.content, 'command');
    if (text.kind !== 'code') continue;
    survey.readCode(text, text.code);
    for (const word of new Set(wordsIn(text.content))) {
      const candidate = survey.defined.get(word);
      if (!candidate) continue;
      if (!firstFile.has(word)) firstFile.set(word, text.path);
      candidate.isInOneFile &&= firstFile.get(word) === text.path;
    }
  }
  const parts = [...survey.parts];
  const isPutTogether = (name: string): boolean =>
    parts.some((part) => name !== part && (name.startsWith(part) || name.endsWith(part)));
  return [...survey.defined.values()]
    .filter(({ name }) => WORTH_RENAMING.test(name) && !CONVENTIONS.test(name) && firstFile.has(name))
    .filter(({ name }) => !survey.kept.has(name) && !isPutTogether(name))
    .sort((a, b) => (a.name < b.name ? -1 : 1));
}
