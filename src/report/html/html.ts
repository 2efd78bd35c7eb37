import { createHash } from 'node:crypto';

/** Markup that is safe to put in a page. Only this file makes it, so no plain string passes for it. */
class Html {
  readonly #markup: string;

  constructor(markup: string) {
    this.#markup = markup;
  }

  toString(): string {
    return this.#markup;
  }
}

export type { Html };

/** `false`, `null` and `undefined` leave nothing, so that `condition && html` works. */
export type Content = Html | string | number | false | null | undefined | readonly Content[];

const ENTITIES: Record<string, string> = {
  '&': '&amp;',
  '<': '&lt;',
  '>': '&gt;',
  '"': '&quot;',
  "'": '&#39;',
};
// Markup, controls, lone surrogates, and all that is invisible, reorders text or breaks a line.
const SPECIAL = /[&<>"'\p{Cc}\p{Cf}\p{Cs}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}]/gu;
// Most text is ASCII, and is searched far faster without Unicode's tables.
const NOT_PLAIN = /[^ !#-%(-;=?-~]/;
const NOT_ASCII_TEXT = /[^\t\n -~]/;
const MARKUP = /[&<>"']/g;

function spell(character: string): string {
  const code = character.codePointAt(0)?.toString(16).toUpperCase().padStart(4, '0') ?? '';
  // `decodeSource` gives these for bytes that are not UTF-8.
  return ENTITIES[character] ?? (/^DC[89A-F].$/.test(code) ? `‹0x${code.slice(2)}›` : `‹U+${code}›`);
}

function render(content: Content): string {
  if (typeof content === 'string') return NOT_PLAIN.test(content) ? content.replace(SPECIAL, spell) : content;
  if (content instanceof Html || typeof content === 'number') return content.toString();
  if (!content) return '';
  let markup = '';
  for (const part of content) markup += render(part);
  return markup;
}

const unindented = new WeakMap<TemplateStringsArray, string[]>();

/**
 * Every value stays one line of text, in an element or in a quoted attribute.
 * Escaping cannot make a URL, a style or a script safe: never build one from untrusted text.
 */
export function html(template: TemplateStringsArray, ...values: Content[]): Html {
  let parts = unindented.get(template);
  if (!parts) {
    parts = template.map((part) => part.replace(/\n +/g, '\n'));
    unindented.set(template, parts);
  }
  let markup = parts[0] as string;
  for (let index = 0; index < values.length; index++) markup += render(values[index]) + parts[index + 1];
  return new Html(markup);
}

const keepLayout = (character: string): string =>
  character === '\n' || character === '\t' ? character : spell(character);

/** Text for a `pre`, which keeps its line ends and tabs. */
export const lines = (text: string): Html =>
  new Html(NOT_ASCII_TEXT.test(text) ? text.replace(SPECIAL, keepLayout) : text.replace(MARKUP, spell));

/**
 * Makes whole pages that fetch nothing, and run no script but this one. It and the style are inline and allowed by their hashes,
 * since browsers differ on what `'self'` means for a `file:` page. Neither may hold untrusted text.
 */
export function pagesWithStyle(css: string, script?: string): (title: string, body: Content) => string {
  const hashOf = (text: string): string => `'sha256-${createHash('sha256').update(text).digest('base64')}'`;
  const scripts = script ? ` script-src ${hashOf(script)};` : '';
  const policy = `default-src 'none'; style-src ${hashOf(css)};${scripts} img-src data:; base-uri 'none'; form-action 'none'`;
  // The empty icon keeps a browser from asking the host's root for one.
  return (title, body) =>
    html`<!doctype html>
      <html lang="en">
      <head>
      <meta charset="utf-8">
      <meta http-equiv="Content-Security-Policy" content="${policy}">
      <meta name="viewport" content="width=device-width, initial-scale=1">
      <meta name="color-scheme" content="light dark">
      <title>${title}</title>
      <link rel="icon" href="data:,">
      ${new Html(`<style>${css}</style>`)}
      </head>
      <body>
      ${body}${script && new Html(`<script>${script}</script>`)}
      </body>
      </html>
      `.toString();
}
