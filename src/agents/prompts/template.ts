export const PLACEHOLDERS = ['report', 'title', 'weakness'] as const;
const PLACEHOLDER = /\{\{\s*([\w-]+)\s*\}\}/g;

export const DEFAULT_TEMPLATE = `This project has a security flaw. Fix its cause, so that neither the report's example nor any variant of it works.
Keep all valid use working as it does now, and change no more than the fix needs.

## Report

{{report}}`;

export const unknownPlaceholder = (template: string): string | undefined =>
  [...template.matchAll(PLACEHOLDER)].find(
    ([, name = '']) => !(PLACEHOLDERS as readonly string[]).includes(name.toLowerCase()),
  )?.[0];

/** In one pass, so that braces in a report stay as they are. */
export const fill = (template: string, values: Record<(typeof PLACEHOLDERS)[number], string>): string =>
  template
    .replace(PLACEHOLDER, (_, name: string) => values[name.toLowerCase() as keyof typeof values])
    .trim();
