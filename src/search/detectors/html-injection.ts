import { mapping, word } from '../../case/fields.ts';
import { MARKER } from '../../languages/common/worker/marker.ts';
import type { Observation } from '../worker/worker.ts';
import { type Detection, type Detector, oneByOne } from './detector.ts';
import { elementsIn, holdsTag, pageReader, rawHtml, textIn } from './page.ts';
import { type PageScript, scriptsIn } from './page-scripts.ts';
import { quoted, stringsOf, unescaped } from './values.ts';

type PageOf = (observation: Observation) => string;

const SURROUNDINGS: Record<string, [string, string]> = {
  tag: ['<img ', '>'],
  attribute: ['<a title="', '">'],
};

const withoutArgument = (name: string): string => name.split('(')[0] as string;

function judgeScripts(pageOf: PageOf, benign: Observation[], attacks: Observation[]) {
  const scriptsOf = (observation: Observation) => scriptsIn(pageOf(observation));
  const useOf = (place: string, name: string): string => `${place} ${withoutArgument(name)}`;
  const usual = new Set(
    benign.flatMap(scriptsOf).flatMap(({ place, names }) => names.map((name) => useOf(place, name))),
  );
  const newIn = (observation: Observation): PageScript[] =>
    scriptsOf(observation)
      .map((script) => ({
        ...script,
        names: script.names.filter((name) => !usual.has(useOf(script.place, name))),
      }))
      .filter(({ names }) => names.length > 0);
  // A fix may add script of its own, so only an attack's code counts, wherever it ends up.
  const injected = [[MARKER], ...attacks.flatMap(newIn).map(({ names }) => names)];

  return (observation: Observation): Detection | undefined => {
    const script = newIn(observation).find(({ names }) =>
      injected.some((code) => code.every((name) => names.includes(name))),
    );
    return (
      script && {
        proof: `the page has ${script.kind}, in ${quoted(script.place)}, that uses ${quoted(script.names[0] ?? '')}`,
        cause: script.kind,
      }
    );
  };
}

/** For an attack that plants a harmless element or attribute. Its content tells it from a fix's own markup. */
function judgeMarkup(pageOf: PageOf, benign: Observation[], attacks: Observation[]) {
  const partsOf = (observation: Observation) =>
    elementsIn(pageOf(observation)).flatMap((element) => {
      const { tagName, attrs } = element;
      const pairs = attrs.map(({ name, value }) => ({ name, whole: `${name}="${value}"` }));
      const whole = `<${[tagName, ...pairs.map((pair) => pair.whole)].join(' ')}>${textIn(element)}`;
      return [{ name: `<${tagName}`, whole }, ...pairs];
    });
  const usual = new Set(benign.flatMap(partsOf).map(({ name }) => name));
  const planted = new Set(
    attacks.flatMap((attack) => {
      const given = unescaped(stringsOf(attack.input).join(' ')).toLowerCase();
      const parts = partsOf(attack).filter(({ name }) => !usual.has(name) && given.includes(name));
      // A sanitizer may allow an attribute, such as `id`, on the elements that it keeps.
      const elements = parts.filter(({ name }) => name.startsWith('<'));
      return (elements.length > 0 ? elements : parts).map(({ whole }) => whole);
    }),
  );
  return (observation: Observation): Detection | undefined => {
    const part = planted.size > 0 ? partsOf(observation).find(({ whole }) => planted.has(whole)) : undefined;
    return part && { proof: `the page has the attack's markup ${quoted(part.whole)}`, cause: 'markup' };
  };
}

export const htmlInjection: Detector = {
  name: 'html-injection',
  options: mapping('{ within: attribute }', {
    within: word(['tag', 'attribute'])
      .optional()
      .describe("Where the result goes, if it is no page: among a tag's attributes, or into a quoted value."),
    rawHtml,
  }),
  weaknesses: {
    cwes: [79, 80, 81, 83, 85, 86, 87],
    rank: 7,
    task: 'Return the HTML that the vulnerable code makes of the input.',
    attack: '<img src=x onerror=marker()>',
    benign: 'Hello, Ann',
  },
  needs: [],
  misses: "what a page's own script does, or markup that changes when parsed twice",
  async prepare({ options, benign, attacks: observeAttacks, readsListAsText }) {
    const [resultOf, attacks] = [pageReader(benign, readsListAsText), await observeAttacks()];
    const [before, after] = SURROUNDINGS[String(options.within)] ?? ['', ''];
    const pageOf: PageOf = (seen) =>
      options.rawHtml && holdsTag(seen) ? '' : before + resultOf(seen) + after;
    const scriptIn = judgeScripts(pageOf, benign, attacks);
    const withoutScript = attacks.filter((attack) => !scriptIn(attack));
    const markupIn = judgeMarkup(pageOf, benign, withoutScript);
    return oneByOne((observation) => scriptIn(observation) ?? markupIn(observation));
  },
};
