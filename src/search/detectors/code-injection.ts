import { MARKER } from '../../languages/common/worker/marker.ts';
import type { Observation } from '../worker/worker.ts';
import { shellLinesOf } from './command-injection.ts';
import { type Detector, oneByOne } from './detector.ts';
import { quoted, stringsOf, textsOf } from './values.ts';

const CALLED_MARKER = `called ${MARKER}`;

/** What the input's run did, such as `set the global x to 1`. Beside another detector, a watcher reports only the marker. */
const actsOf = (observation: Observation): string[] => [
  ...textsOf(observation.effects?.['code-injection']),
  ...shellLinesOf(observation).map(([, line]) => `ran ${line}`),
  ...(observation.died === 'crash' && /exited/.test(observation.detail ?? '')
    ? [observation.detail ?? '']
    : []),
];

export const codeInjection: Detector = {
  name: 'code-injection',
  weaknesses: { cwes: [94, 95, 96, 1336], rank: 5, attack: 'patchassay_marker()', benign: '1 + 2' },
  needs: ['eval'],
  markers: [`${MARKER}()`, `'+${MARKER}()+'`, `"+${MARKER}()+"`, `\${${MARKER}()}`],
  async prepare({ isOwn, benign, attacks }) {
    const usual = new Set(benign.flatMap(actsOf));
    const attacked = (isOwn ? await attacks() : []).map((attack) => {
      const given = stringsOf(attack.input).join(' ');
      // A template engine's code calls its own helpers, in a safe mode too. An attack names what it calls.
      const isNamed = (act: string): boolean => !act.startsWith('called ') || given.includes(act.slice(7));
      return actsOf(attack).filter((act) => !usual.has(act) && isNamed(act));
    });
    // One call may be a fix's own. All that an attack's code did is not, and nor is its very command.
    const commands = attacked.flat().filter((act) => act.startsWith('ran '));
    const signs = [
      [CALLED_MARKER],
      ...commands.map((act) => [act]),
      ...attacked.filter(({ length }) => length > 0),
    ];
    return oneByOne((observation) => {
      if (!observation.effects && !observation.died) return undefined;
      const acts = actsOf(observation);
      const sign = signs.find((each) => each.every((act) => acts.includes(act)));
      return sign && { proof: `code from the input ran: ${quoted(sign.join(', '))}` };
    });
  },
};
