import type { Language } from './common/language.ts';
import * as listed from './list.ts';

/** Where two languages could answer, the earlier one does, and users see them in this order. Others follow by name. */
const FIRST = [listed.javascript, listed.python, listed.c, listed.go, listed.rust, listed.java];

export const LANGUAGES: Language[] = [...new Set([...FIRST, ...Object.values(listed)])];

/** We run on it, so it is always at hand. */
export const HOST_LANGUAGE = listed.javascript;
