// A page, as the HTML standard's parser reads it.
import { type DefaultTreeAdapterTypes, parse } from 'parse5';
import { z } from 'zod';
import { flag } from '../../case/fields.ts';
import type { Observation } from '../worker/worker.ts';
import { asText, fieldOf, leavesOf, resultField, stringsOf } from './values.ts';

export type Element = DefaultTreeAdapterTypes.Element;

// Deep nesting takes the parser quadratic time.
const MOST_TAGS = 10_000;

/** The elements and attributes whose URL a browser opens as a document. */
export const FOLLOWED =
  /^((a|area) href|i?frame src|embed src|object data|form action|(button|input) formaction)$/;

export const rawHtml = flag(z.boolean({ error: '`true` or `false`' }))
  .optional()
  .describe('Whether an input may hold HTML of its own, as Markdown may. One with a tag is then no hit.');

export const holdsTag = ({ input }: Observation): boolean =>
  stringsOf(input).some((text) => /<[a-z]/i.test(text));

export function elementsIn(html: string): Element[] {
  if (!html.includes('<') || html.split('<', MOST_TAGS).length === MOST_TAGS) return [];
  const elements: Element[] = [];
  // The list grows as it is read. A template's content is not among its children, and does not run.
  const nodes = [...parse(html).childNodes];
  for (const node of nodes) {
    if (!('tagName' in node)) continue;
    elements.push(node);
    for (const child of node.childNodes) nodes.push(child);
  }
  return elements;
}

export const textIn = ({ childNodes }: Element): string =>
  childNodes.map((node) => ('value' in node ? node.value : '')).join('');

export const linksIn = (html: string): string[] =>
  elementsIn(html).flatMap(({ tagName, attrs }) =>
    attrs.filter(({ name }) => FOLLOWED.test(`${tagName} ${name}`)).map(({ value }) => value),
  );

/** Reads the page in a result: the result itself, its `html` or `body`, or the place where valid use had markup. */
export function pageReader(benign: Observation[], readsListAsText: boolean) {
  const [usualPlace] =
    benign.flatMap(({ result }) => leavesOf(result)).find(([, leaf]) => /<\w/.test(String(leaf))) ?? [];
  return (observation: Observation): string => {
    const type =
      fieldOf(resultField(observation, 'headers'), 'content-type') ??
      resultField(observation, 'contenttype', 'content_type');
    if (typeof type === 'string' && !/html/i.test(type)) return '';
    const { result } = observation;
    const page =
      resultField(observation, 'html', 'body', 'output') ??
      (usualPlace ? leavesOf(result).find(([path]) => path === usualPlace)?.[1] : result);
    return asText(page, readsListAsText) ?? '';
  };
}
