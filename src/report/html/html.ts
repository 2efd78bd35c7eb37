/** Markup that is safe to put in a page. Only `html` and `lines` make it, so no plain string passes for it. */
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

/** A style sheet of our own, in its element. It takes no untrusted text. */
export const styleElement = (css: string): Html => new Html(`<style>${css}</style>`);

/** A script of our own, in its element. It takes no untrusted text. */
export const scriptElement = (code: string): Html => new Html(`<script>${code}</script>`);
