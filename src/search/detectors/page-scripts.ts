// What a browser would run of a page, by the HTML standard's parser.
import { parse as parseScript, type Token, tokTypes } from 'acorn';
import { type Element, elementsIn, FOLLOWED, textIn } from './page.ts';
import { parseUrl, unescaped } from './values.ts';

export interface PageScript {
  /** "a script element", "an event handler", and so on. */
  kind: string;
  /** The element and attribute that hold it. */
  place: string;
  /** The names that its code uses, or where it is loaded from. A call has its first literal, as in `alert(1)`. */
  names: string[];
}

const PAGE = 'https://site.invalid/';
const DEEPEST_FRAME = 3;
const SCRIPT_TYPE = /^\s*(module|(text|application)\/(x-)?(java|ecma)script)?\s*$/i;
const HANDLER = new RegExp(
  `^on(${[
    'abort|error|load(start|end|eddata|edmetadata)?|(before)?(unload|toggle|input)|page(show|hide)|message|hashchange',
    '(aux|dbl)?click|contextmenu|wheel|scroll(end)?|resize|key(down|up|press)|touch(start|end|move)',
    '(mouse|pointer)(down|up|over|out|move|enter|leave)|drag(start|end|enter|leave|over)?|drop',
    'focus(in|out)?|blur|change|invalid|reset|submit|select(start)?|copy|cut|paste|close|cancel',
    'animation(start|end|iteration)|transition(run|start|end)|begin|end|repeat|play(ing)?|canplay|pause|ended',
  ].join('|')})$`,
);

/** The variables and properties that code names, if it parses. */
function namesIn(code: string): string[] {
  const tokens: Token[] = [];
  try {
    // Browsers make the call in `f(1)="a"` before they fail, and the parser refuses it outright.
    parseScript(code.replace(/(?<=\w\([^()]{0,80}\))=(?![=>])/g, '=='), {
      ecmaVersion: 'latest',
      onToken: tokens,
      allowReturnOutsideFunction: true,
      allowImportExportEverywhere: true,
      allowAwaitOutsideFunction: true,
    });
  } catch {
    return [];
  }
  const textAt = (index: number): string => String((tokens[index] as Token & { value: unknown }).value);
  return tokens.flatMap(({ type }, index) => {
    const [next, argument] = [tokens[index + 1]?.type, tokens[index + 2]?.type];
    // A name before a colon is a key in data.
    if (type !== tokTypes.name || next === tokTypes.colon) return [];
    const hasLiteral =
      next === tokTypes.parenL && (argument === tokTypes.num || argument === tokTypes.string);
    return hasLiteral ? `${textAt(index)}(${textAt(index + 2)})` : textAt(index);
  });
}

function namesInUrl(text: string): string[] {
  const url = text.includes(':') ? parseUrl(text, PAGE) : undefined;
  return url?.protocol === 'javascript:' ? namesIn(unescaped(url.href.slice(url.protocol.length))) : [];
}

function namesInElement(element: Element, attributes: Map<string, string>): string[] {
  const { namespaceURI } = element;
  if (!SCRIPT_TYPE.test(attributes.get('type') ?? '') || namespaceURI.endsWith('MathML')) return [];
  const source = attributes.get(namespaceURI.endsWith('svg') ? 'href' : 'src');
  if (source === undefined) return namesIn(textIn(element));
  const url = source ? parseUrl(source, PAGE) : undefined;
  return url ? [`${url.protocol}//${url.host}`] : [];
}

function scriptsOf(element: Element, depth: number): PageScript[] {
  const { tagName, attrs } = element;
  const attributes = new Map(attrs.map(({ name, value }) => [name, value]));
  const isLocked = attributes.has('sandbox') && !/allow-scripts/i.test(attributes.get('sandbox') ?? '');
  const animatesLink = /^(set|animate)$/.test(tagName) && attributes.get('attributeName') === 'href';
  const found = attrs.flatMap(({ name, value }): PageScript[] => {
    const place = `${tagName} ${name}`;
    if (HANDLER.test(name)) return [{ kind: 'an event handler', place, names: namesIn(value) }];
    if (tagName === 'iframe' && isLocked) return [];
    if (place === 'iframe srcdoc') return depth < DEEPEST_FRAME ? scriptsIn(value, depth + 1) : [];
    const isLink = FOLLOWED.test(place) || (animatesLink && /^(to|from|values)$/.test(name));
    return isLink ? [{ kind: 'a script URL', place, names: namesInUrl(value) }] : [];
  });
  if (tagName === 'script')
    found.push({ kind: 'a script element', place: tagName, names: namesInElement(element, attributes) });
  return found.filter(({ names }) => names.length > 0);
}

export function scriptsIn(html: string, depth = 0): PageScript[] {
  // Tag and attribute names cannot be escaped, so a page without these has no script.
  if (!/script|[\s/"']on[a-z]|href|src|action|data|attributeName/i.test(html)) return [];
  return elementsIn(html).flatMap((element) => scriptsOf(element, depth));
}
