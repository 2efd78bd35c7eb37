import { readFileSync } from 'node:fs';
import { parseCase } from '../../src/search/load-case.ts';
import { InputError } from '../../src/verdict/input-error.ts';

export const FULL = readFileSync(new URL('full-case.yaml', import.meta.url), 'utf8');

/** Three lines, so what a test adds starts on line 4. */
export const LEAST = 'version: 1\nid: demo\nsource: app\n';

export function withCheck(fields: string, kind = 'reproducer'): string {
  return `${LEAST}checks:\n  - { name: a, kind: ${kind}, run: ./poc, ${fields} }\n`;
}

/** The lines of a probe whose options are on line 6 of the case. */
export function withOptions(detector: string, options: string): string {
  return `probes:\n- detector: ${detector}\n  options: { ${options} }\n  run: ./probe`;
}

export function withSource(source: string): string {
  return `version: 1\nid: demo\nsource: ${source}\n`;
}

/** The case without its text, so that two spellings can be compared. */
export function meaning(text: string) {
  const { text: _text, ...rest } = parseCase(text, '/cases/demo/case.yaml');
  return rest;
}

export function complaint(text: string): string {
  try {
    parseCase(text, 'case.yaml');
  } catch (error) {
    if (error instanceof InputError) return error.message;
    throw error;
  }
  throw new Error('The case was accepted.');
}
