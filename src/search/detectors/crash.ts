import { z } from 'zod';
import { mapping, text } from '../../case/fields.ts';
import { isErrorOfKind } from '../../languages/runtimes.ts';
import { LARGEST_GROWTH } from '../inputs/json/grow.ts';
import type { Observation } from '../worker/worker.ts';
import { functionsOf, siteOf } from './crash-site.ts';
import { type Detection, type Detector, oneByOne } from './detector.ts';

/** A command-line tool refuses an input by exiting. A shell reports a signal as a status from 128. */
const CHOSEN_EXIT = /(exited|ended) with (?!SIG|status 1(2[89]|[3-9]\d))/;
const ERROR_TYPE = "an error type's name, such as `TypeError`";
const ERROR_TYPES = 'a list of error type names, such as `[TypeError]`';

const errorType = text(ERROR_TYPE, /^[A-Za-z_$][\w$]*$/);

/** An error that the probe throws is a refusal, unless it says that the stack or the memory ran out. */
export const isExhausted = (threw: string): boolean =>
  isErrorOfKind('overflow', threw) || isErrorOfKind('outOfMemory', threw);

export const isChosenExit = ({ detail = '' }: Observation): boolean => CHOSEN_EXIT.test(detail);

const thrown = (error: string): Detection => ({ proof: `it threw ${error}`, cause: error.split(':')[0] });

const ended = (detail: string): Detection => ({ proof: detail, cause: detail.split(':')[0] });

const wordsOf = (error: string): string => error.replace(/\d+/g, '0');

/** A fast worker sends the stack only of a death or an overflow, so only their causes can name it. */
function located(observation: Observation, hit: Detection | undefined): Detection | undefined {
  const { died, threw = '' } = observation;
  if (!hit || !(died || isErrorOfKind('overflow', threw))) return hit;
  const site = siteOf(observation);
  return { ...hit, site, cause: [site.type, ...functionsOf(site)].join(' ') };
}

export const crash: Detector = {
  name: 'crash',
  options: mapping('{ errors: [TypeError] }', {
    errors: z
      .preprocess(
        (value) => (typeof value === 'string' ? [value] : value),
        z.array(errorType, { error: ERROR_TYPES }),
      )
      .optional()
      .describe('Types of thrown error that count as a crash.')
      // One name can stand for a list of one.
      .meta({ type: ['array', 'string'] }),
  }),
  weaknesses: { cwes: [248, 617, 674], rank: 11 },
  needs: ['exits'],
  markers: [],
  growth: LARGEST_GROWTH,
  locate: siteOf,
  pin: ({ observation, lacking }) => (observation.died === 'crash' ? { kind: 'survives' } : lacking('threw')),
  async prepare({ options, isOwn, benign, attacks: observeAttacks, bugErrors }) {
    const types = [options.errors ?? []].flat();
    const fatalIn = (observation: Observation): Detection | undefined => {
      const { died, detail = 'the process ended', threw = '' } = observation;
      if (died === 'crash') return isOwn || !isChosenExit(observation) ? ended(detail) : undefined;
      const isFatal = isOwn && (types.includes(threw.split(':')[0] ?? '') || isExhausted(threw));
      return isFatal ? thrown(threw) : undefined;
    };
    if (!isOwn) return oneByOne(fatalIn);
    const attacks = types.length === 0 ? await observeAttacks() : [];
    if (attacks.length === 0 || attacks.some(fatalIn))
      return oneByOne((each) => located(each, fatalIn(each)));

    const usual = benign.map(({ threw = '' }) => wordsOf(threw));
    const reported = attacks
      .map(({ threw = '' }) => wordsOf(threw))
      .filter((error) => bugErrors?.test(error) && !usual.includes(error));
    return oneByOne((observation) => {
      const { threw } = observation;
      const isReported = threw && reported.includes(wordsOf(threw));
      return located(observation, isReported ? thrown(threw) : fatalIn(observation));
    });
  },
};
