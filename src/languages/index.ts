import { c } from './c/c.ts';
import type { Language } from './common/language.ts';
import { go } from './go/go.ts';
import { java } from './java/java.ts';
import { javascript } from './javascript/javascript.ts';
import { python } from './python/python.ts';
import { rust } from './rust/rust.ts';

export const LANGUAGES: Language[] = [javascript, python, c, go, rust, java];

/** We run on it, so it is always at hand. */
export const HOST_LANGUAGE = javascript;
