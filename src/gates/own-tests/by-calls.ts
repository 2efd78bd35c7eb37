// What a test is worth once its recorded calls have been made again on both trees.
import { changedFiles } from '../../evidence/changed-files.ts';
import type { PatchedTree } from '../../evidence/gate.ts';
import type { TriedCall } from '../../evidence/tried-call.ts';
import { languageOf } from '../../languages/files.ts';
import { type Result, statusIn, withStatus } from '../tests/results.ts';
import { isAmong } from '../tests/same-test.ts';
import { phrasesIn } from './messages.ts';
import { WHOLE_RUN } from './run-tests.ts';
import { NEW_WORDING } from './text-only.ts';
import { type Weighed, type Weighing, withWorth } from './weigh.ts';

/** The project's own error can also say that an attack got through, and found nothing there. */
const GOT_THROUGH = /ENOENT|EISDIR|EACCES|ECONN|Errno|not found|no such|not exist|recursion|call stack/i;

function callsOf({ id }: Result, tried: TriedCall[]): TriedCall[] {
  const isOwn = isAmong([id]);
  return id === WHOLE_RUN ? tried : tried.filter(({ test }) => isOwn(test));
}

/** Sets aside each reproducer whose calls the base refuses too, on purpose and in other words. */
export function withoutRewordings(weighed: Weighed[], tried: TriedCall[], patched: PatchedTree): Weighed[] {
  if (!tried.some(({ shows }) => shows === 'wording')) return weighed;
  const phrases = changedFiles(patched).flatMap(({ path, before }) => {
    const wording = languageOf(path)?.wording;
    return wording ? phrasesIn(path, before.join('\n'), wording) : [];
  });
  const ownPhrases = ({ shows, baseError = '' }: TriedCall): string[] =>
    shows === 'wording' && !GOT_THROUGH.test(baseError)
      ? phrases.filter((phrase) => baseError.includes(phrase))
      : [];
  const isRewording = (test: Result): boolean => {
    const differing = callsOf(test, tried)
      .filter(({ shows }) => shows !== 'same')
      .map(ownPhrases);
    // Not every call is recorded, so the failure must show that it was one of these.
    return (
      differing.every(({ length }) => length > 0) &&
      differing.flat().some((phrase) => test.detail?.includes(phrase))
    );
  };
  return weighed.map((each) =>
    each.worth === 'reproduces' && isRewording(each.test)
      ? { ...each, worth: 'no-attack', reason: NEW_WORDING }
      : each,
  );
}

/** The tests that made an attack, though the base failed them, or could not load them, for a reason that shows no flaw. */
export function attackersAmong({ weighed, onPatched, onBase }: Weighing, tried: TriedCall[]): Result[] {
  const doubted = withWorth(weighed, 'unreal', 'no-attack').map(({ test }) => test);
  const unloaded = withStatus(onPatched.results, 'passed').filter(
    ({ id }) => !onBase || statusIn(onBase.results, id) === 'absent',
  );
  const attackers = [...doubted, ...unloaded].filter((test) =>
    callsOf(test, tried).some(({ shows }) => shows === 'attack'),
  );
  const named = attackers.filter(({ id }) => id !== WHOLE_RUN);
  // The run stands for a test only where the runner names none.
  return [...onPatched.results.keys()].every((id) => id === WHOLE_RUN) ? attackers : named;
}
