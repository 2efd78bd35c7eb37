// An attack that stays inside one header, and adds a parameter (RFC 9110 §5.6.6) or a cookie's attribute.
import type { Observation } from '../worker/worker.ts';
import type { Detection } from './detector.ts';
import { quoted, stringsOf, unescaped } from './values.ts';

const PART = /(?:"(?:\\.|[^"\\])*"?|[^;"])+/gs;

const parametersOf = (line: string): string[] =>
  (line.match(PART) ?? []).slice(1).map((part) => part.trim().toLowerCase());

export const lettersOf = (text: string): string => text.toLowerCase().replace(/[^a-z\d]/g, '');

export function judgeParameters(
  linesOf: (observation: Observation) => string[],
  benign: Observation[],
  attacks: Observation[],
) {
  const usual = new Set(benign.flatMap(linesOf).flatMap(parametersOf));
  const smuggledIn = (observation: Observation): string[] => {
    const given = stringsOf(observation.input).map((text) => unescaped(text).toLowerCase());
    return linesOf(observation)
      .flatMap(parametersOf)
      .filter((parameter) => {
        const name = parameter.split('=')[0] as string;
        // An option with the parameter's name asks for it openly.
        if (!name || usual.has(parameter) || given.some((text) => lettersOf(text) === lettersOf(name)))
          return false;
        return given.some((text) =>
          text
            .split(';')
            .slice(1)
            .some((part) => lettersOf(part) !== '' && lettersOf(parameter).startsWith(lettersOf(part))),
        );
      });
  };
  const planted = attacks.flatMap(smuggledIn);
  return (observation: Observation): Detection | undefined => {
    if (planted.length === 0) return undefined;
    const isPlanted = (each: string): boolean =>
      planted.some((start) => lettersOf(each).startsWith(lettersOf(start)));
    const parameter = smuggledIn(observation).find(isPlanted);
    return parameter
      ? { proof: `a header has the added parameter ${quoted(parameter)}`, cause: 'parameter' }
      : undefined;
  };
}
