import { mapping } from '../../case/fields.ts';
import type { Observation } from '../worker/worker.ts';
import { type Detector, oneByOne } from './detector.ts';
import { holdsTag, linksIn, pageReader, rawHtml } from './page.ts';
import { targetReader } from './targets.ts';
import { parseUrl, stringsOf } from './values.ts';

const PAGE = 'https://site.invalid/';
const DOCUMENT_TYPE = /^ *(text\/html|application\/xhtml\+xml|image\/svg\+xml) *(?:;[^,]*)?,/i;
// No current browser runs VBScript, and a fix may allow SVG as an image. These count where an attack uses them.
const DEBATED = ['vbscript:', 'data:image/svg+xml'];
// Fixes put this in the place of a link that they refuse.
const INERT = /^javascript:(void ?(\(0\)|0)|false)?;?$/;

type UrlReader = (observation: Observation) => string[];

function scriptKind(text: string): string | undefined {
  const url = text.includes(':') ? parseUrl(text, PAGE) : undefined;
  if (url?.protocol === 'javascript:' || url?.protocol === 'vbscript:') return url.protocol;
  const type = url?.protocol === 'data:' ? DOCUMENT_TYPE.exec(url.pathname)?.[1] : undefined;
  return type && `data:${type.toLowerCase()}`;
}

export const scriptUrl: Detector = {
  name: 'script-url',
  options: mapping('{ rawHtml: true }', { rawHtml }),
  weaknesses: {
    cwes: [84],
    rank: 6,
    task: 'Return the URL that the vulnerable code would link to.',
    attack: 'javascript:marker()',
    benign: 'https://app.example/home',
  },
  needs: [],
  async prepare(context) {
    const { options, benign, readsListAsText } = context;
    const attacks = await context.attacks();
    const targetOf = await targetReader(context, 'href', 'url', 'src');
    const pageOf = pageReader(benign, readsListAsText);
    const asPage: UrlReader = (observation) => linksIn(pageOf(observation));
    const asUrl: UrlReader = (observation) => [targetOf(observation) ?? ''];
    const asAttribute: UrlReader = (observation) =>
      asUrl(observation).flatMap((url) =>
        url.includes('&') ? linksIn(`<a href="${url.replaceAll('"', '&quot;')}">`) : url,
      );
    // A harmless attack may be that very URL, in disguise.
    const countsInert = attacks.some(({ input }) => stringsOf(input).some((text) => /void ?[(0]/.test(text)));
    const kindsIn = (seen: Observation[], read: UrlReader): string[] =>
      seen
        .flatMap(read)
        .filter((url) => countsInert || !INERT.test(url))
        .flatMap((url) => scriptKind(url) ?? []);

    // Character references are decoded only where an attack shows that the URL is written into HTML unescaped.
    const isDecoded = kindsIn(attacks, asAttribute).length > kindsIn(attacks, asUrl).length;
    const isPage =
      kindsIn(attacks, asPage).length > 0 ||
      (kindsIn(attacks, asAttribute).length === 0 && benign.some((each) => /<\w/.test(pageOf(each))));
    const read = isPage ? asPage : isDecoded ? asAttribute : asUrl;
    const attacked = kindsIn(attacks, read);
    const excused = [...kindsIn(benign, read), ...DEBATED].filter((kind) => !attacked.includes(kind));
    return oneByOne((observation) => {
      if (options.rawHtml && holdsTag(observation)) return undefined;
      const kind = kindsIn([observation], read).find((each) => !excused.includes(each));
      return kind ? { proof: `a browser finds a \`${kind}\` URL in the result`, cause: kind } : undefined;
    });
  },
};
