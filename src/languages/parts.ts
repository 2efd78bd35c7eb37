import type { Language } from './common/language.ts';
import { LANGUAGES } from './index.ts';

/** The order in which build tools are listed to users. Projects in any language use the native ones. */
export const NATIVE_LAST: Language[] = LANGUAGES.toSorted((a, b) => Number(!!a.native) - Number(!!b.native));

export const TESTING = LANGUAGES.flatMap(({ testing }) => testing ?? []);
export const AGENT_SUPPORT = LANGUAGES.flatMap(({ agentSupport }) => agentSupport ?? []);

export const KEEP_GOING = TESTING.flatMap(({ keepGoing }) => keepGoing ?? []);
