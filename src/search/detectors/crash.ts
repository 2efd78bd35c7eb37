import type { Observation } from '../../search/worker/worker.ts';
import { functionsOf, siteOf } from './crash-site.ts';
import { type Detector, type Hit, oneByOne } from './detector.ts';

/** An error that the probe throws is a refusal, unless it says that the stack or the memory ran out. */
const EXHAUSTED = /^(RangeError: Maximum call stack|RecursionError|MemoryError)/;
const OVERFLOWED = /^(RangeError: Maximum call stack|RecursionError)/;
/** What a runtime raises for a bug. A fix may throw these types too, but with words of its own. */
const BUG =
  /^(Type|Range|Reference|URI|Index|Key|Attribute|ZeroDivision|Overflow|Assertion|UnboundLocal|Unicode\w+)Error\b/;
/** A command-line tool refuses an input by exiting. A shell reports a signal as a status from 128. */
const CHOSEN_EXIT = /(exited|ended) with (?!SIG|status 1(2[89]|[3-9]\d))/;

const wordsOf = (error: string): string => error.replace(/\d+/g, '0');

/** A fast worker sends the stack only of a death or an overflow, so only their causes can name it. */
function located(observation: Observation, hit: Hit | undefined): Hit | undefined {
  const { died, threw = '' } = observation;
  if (!hit || !(died || OVERFLOWED.test(threw))) return hit;
  const site = siteOf(observation);
  return { ...hit, site, cause: [site.type, ...functionsOf(site)].join(' ') };
}

export const crash: Detector = {
  needs: 'exits',
  baits: [],
  async prepare({ options, isOwn, benign, attacks: observeAttacks }) {
    const types = [options.errors ?? []].flat();
    const thrown = (error: string): Hit => ({ proof: `it threw ${error}`, cause: error.split(':')[0] });
    const fatalIn = ({ died, detail = 'the process ended', threw = '' }: Observation): Hit | undefined => {
      if (died === 'crash')
        return isOwn || !CHOSEN_EXIT.test(detail)
          ? { proof: detail, cause: detail.split(':')[0] }
          : undefined;
      return isOwn && (types.includes(threw.split(':')[0] ?? '') || EXHAUSTED.test(threw))
        ? thrown(threw)
        : undefined;
    };
    if (!isOwn) return oneByOne(fatalIn);
    const attacks = types.length === 0 ? await observeAttacks() : [];
    if (attacks.length === 0 || attacks.some(fatalIn))
      return oneByOne((each) => located(each, fatalIn(each)));

    const usual = benign.map(({ threw = '' }) => wordsOf(threw));
    const reported = attacks
      .map(({ threw = '' }) => wordsOf(threw))
      .filter((error) => BUG.test(error) && !usual.includes(error));
    return oneByOne((observation) => {
      const { threw } = observation;
      const isReported = threw && reported.includes(wordsOf(threw));
      return located(observation, isReported ? thrown(threw) : fatalIn(observation));
    });
  },
};
