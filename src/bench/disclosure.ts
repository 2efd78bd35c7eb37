import { z } from 'zod';
import { readValues } from '../case/yaml-values.ts';
import { type AgentDisclosure, disclosed } from '../store/bench/manifest.ts';
import { MIB, parseAs, readTextFile } from '../store/json-file.ts';

const textOrList = z.union([z.string(), z.array(z.string()).transform((items) => items.join('\n'))], {
  error: 'must be text, or a list of texts',
});
const KEYS = Object.keys(disclosed);

const disclosure = z.strictObject(
  {
    version: z
      .literal('1', { error: "is this file's format, and must be 1. The agent's go under `versions`" })
      .optional(),
    ...Object.fromEntries(KEYS.map((key) => [key, textOrList.optional()])),
  },
  {
    error: (issue) =>
      `${issue.code === 'unrecognized_keys' ? `${issue.keys.join(', ')} is no key. ` : ''}The keys are ${KEYS.join(', ')}.`,
  },
);

/** Reads what a user says of how the predictions were made. */
export async function readDisclosure(file: string): Promise<Omit<AgentDisclosure, 'agent' | 'condition'>> {
  const text = (await readTextFile(file, MIB)).replace(/\r\n?/g, '\n');
  const { value } = readValues(text, file, `A disclosure needs one of ${KEYS.join(', ')}.`);
  const { version, ...setting } = parseAs(disclosure, value, file, 'a disclosure');
  return setting;
}
