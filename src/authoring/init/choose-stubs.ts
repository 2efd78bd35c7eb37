import type { Language } from '../../languages/common/language.ts';
import type { Stub, StubRequest, Stubs, StubWriter } from '../../languages/common/stubs.ts';
import { HOST_LANGUAGE, LANGUAGES } from '../../languages/index.ts';

const NO_FILES = { paths: new Set<string>(), read: () => '' };

const load = async (language?: Language): Promise<StubWriter | undefined> =>
  (await language?.stubs?.())?.stubs;

export const stubWriterOf = (language?: string): Promise<StubWriter | undefined> =>
  load(LANGUAGES.find(({ name }) => name === language));

/** What the project's language lacks is written in ours, which can start any program. */
export async function writeStubs(
  own: StubWriter | undefined,
  request: StubRequest,
): Promise<Stubs & { judge: Stub }> {
  const ours = (await load(HOST_LANGUAGE)) as StubWriter;
  const stubs = (own ?? ours).write(request);
  return { ...stubs, judge: stubs.judge ?? (ours.write({ ...request, files: NO_FILES }).judge as Stub) };
}
