import { basename } from 'node:path';
import { INSTALLED_FOLDERS, isTestFile } from '../../languages/files.ts';
import { parsedLanguageOf } from '../../syntax/grammars.ts';
import { isHandWritten, isInForeignFolder } from '../../syntax/own-code.ts';
import { parseFile } from '../../syntax/parse.ts';
import { definitionsIn, type Role } from './definitions.ts';
import { DISGUISED_LANGUAGES, type DisguisedLanguage } from './nodes.ts';
import { keywordArguments, membersUsed, wireNames } from './wire.ts';
import { type Zone, zonesIn } from './zones.ts';

/** `patched` is a file of the source as some patch leaves it, and `case` is one of `$CASE_DIR`. */
export type TextOrigin = 'source' | 'patched' | 'case';

export interface Code {
  language: DisguisedLanguage;
  zones: Zone[];
  defined: [string, Role][];
  wire: string[];
  members: string[];
  keywords: { name: string; callee: string }[];
}

export type Text = {
  path: string;
  place: TextOrigin;
  /** In latin1, so that any bytes come back as they were. */
  content: string;
} & ({ kind: 'code'; code: Code } | { kind: 'prose' | 'command' | 'data' | 'untouched' });

const LICENSE = /(^|\/)((un)?licen[cs]es?|copying|copyright|notice|authors|patents)([-./_]|$)/i;
const PROSE =
  /\.(md|markdown|rst|adoc|dox)$|(^|\/)(docs?\/|(readme|change(s|log)|news|history)(\.\w+)?$|(METADATA|PKG-INFO)$)/i;

const isForeign = (path: string): boolean =>
  isInForeignFolder(path.replace(/(^|\/)src\/\w+\/java\/.*/, '$1')) ||
  path.split('/').some((part) => INSTALLED_FOLDERS.includes(part));

const languageOf = (path: string): DisguisedLanguage | undefined =>
  DISGUISED_LANGUAGES.find((name) => name === parsedLanguageOf(path)?.name);

function readCode(path: string, place: TextOrigin, content: string): Code | undefined {
  const parsedAs = path.replace(/\.pyi$/, '.py');
  const language = languageOf(parsedAs);
  // In ASCII, the parser's offsets are ours.
  const root = parseFile(parsedAs, content.replace(/^\xef\xbb\xbf/, '   ').replace(/[\x80-\xff]/g, '_'));
  if (!language || !root) return undefined;
  const file = { path: parsedAs, language, root };
  return {
    language,
    zones: zonesIn(file, content),
    defined: place === 'source' && isHandWritten(content) ? definitionsIn(file) : [],
    wire: wireNames(file),
    members: membersUsed(file),
    keywords: keywordArguments(file),
  };
}

/** Tells what a file is. What is not understood is `data`: it stays as it is, and so do the names in it. */
export function readText(path: string, place: TextOrigin, content: string): Text {
  const text = { path, place, content };
  if (content.includes('\0')) return { ...text, content: '', kind: 'untouched' };
  if (place === 'case' ? path.startsWith('inputs/') && !languageOf(path) : isForeign(path))
    return { ...text, kind: 'data' };
  const code = readCode(path, place, content);
  if (code) return { ...text, kind: 'code', code };
  if (LICENSE.test(path)) return { ...text, kind: 'untouched' };
  if (place === 'case') return { ...text, kind: /\.(ba)?sh$/.test(basename(path)) ? 'command' : 'data' };
  return { ...text, kind: PROSE.test(path) && !isTestFile(path) ? 'prose' : 'data' };
}
