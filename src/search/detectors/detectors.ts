import type { Briefing, Json } from '../../languages/common/worker/protocol.ts';
import type { ProbeSpec } from '../sources/source.ts';
import { codeInjection } from './code-injection.ts';
import { commandInjection } from './command-injection.ts';
import { crash } from './crash.ts';
import type { Detector } from './detector.ts';
import { headerInjection } from './header-injection.ts';
import { htmlInjection } from './html-injection.ts';
import { openRedirect } from './open-redirect.ts';
import { pathEscape } from './path-escape.ts';
import { privateAddress } from './private-address.ts';
import { prototypePollution } from './prototype-pollution.ts';
import { scriptUrl } from './script-url.ts';
import { slowInput } from './slow-input.ts';
import { sqlInjection } from './sql-injection.ts';

/** Watchers run in this order, and the first one mends the built-ins that the others use. */
export const DETECTORS: Detector[] = [
  prototypePollution,
  openRedirect,
  scriptUrl,
  pathEscape,
  sqlInjection,
  commandInjection,
  codeInjection,
  htmlInjection,
  headerInjection,
  privateAddress,
  slowInput,
  crash,
];

export type DetectorChoice = Pick<ProbeSpec, 'detector' | 'options' | 'judge' | 'attacks' | 'derived'>;

export const detectorNamed = (wanted?: string): Detector | undefined =>
  DETECTORS.find(({ name }) => name === wanted);

/** The one that a probe names, and those that watch every probe. */
export const detectorsOf = ({ detector, derived }: DetectorChoice): Detector[] =>
  DETECTORS.filter(
    ({ name, markers }) => name === detector || (markers && !derived?.unwatched?.includes(name)),
  );

export const optionsOf = ({ detector, options }: DetectorChoice, { name }: Detector): Record<string, Json> =>
  name === detector ? options : {};

/** The watchers that a worker starts. `more` adds to the options of the probe's own. */
export const watchersOf = (spec: ProbeSpec, more: Record<string, Json> = {}): Briefing['watch'] =>
  Object.fromEntries(
    detectorsOf(spec).map(({ name }) => [
      name,
      name === spec.detector ? { ...spec.options, ...more, isOwn: true } : { isOwn: false },
    ]),
  );
