import type { TestFileRules } from '../../languages/common/test-files.ts';
import { LANGUAGES } from '../../languages/index.ts';
import { parsedLanguageOf } from '../../syntax/grammars.ts';

const BY_LANGUAGE = new Map<string | undefined, TestFileRules>();
for (const { name, fromFix } of LANGUAGES) if (fromFix) BY_LANGUAGE.set(name, (await fromFix()).testFiles);

export const TEST_FILE_RULES = [...BY_LANGUAGE.values()];

/** With none, no test can be taken out of the file alone, as where a `main` names each. */
export const rulesFor = (path: string): TestFileRules | undefined =>
  BY_LANGUAGE.get(parsedLanguageOf(path)?.name);
