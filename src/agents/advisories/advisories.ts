import { advisoryIds } from '../../case/advisory-ids.ts';
import type { Case } from '../../case/case.ts';
import { MIB, readTextFile } from '../../store/json-file.ts';
import type { AttemptFailure } from '../authors/author.ts';
import { readKey, redact, secretsIn } from '../keys.ts';
import { askOsv } from './osv.ts';
import { toPassages } from './passages.ts';
import { ServiceFailed } from './request.ts';
import { askTavily } from './tavily.ts';

export const DEFAULT_SERVICES = {
  osvUrl: 'https://api.osv.dev',
  tavilyUrl: 'https://api.tavily.com',
  tavilyKeyEnv: 'TAVILY_API_KEY',
};

export type AdvisoryServices = typeof DEFAULT_SERVICES;

const MOST_IDS = 3;

async function idsOf({ id, title = '', report }: Case): Promise<string[]> {
  const text = report ? await readTextFile(report, MIB) : '';
  return advisoryIds([id, title, text].join('\n')).slice(0, MOST_IDS);
}

/** What is publicly told of a case's flaw, less what tells its fix. Throws an `InputError` for a missing key. */
export async function findAdvisory(
  kind: 'osv' | 'tavily',
  theCase: Case,
  services: AdvisoryServices,
  signal?: AbortSignal,
): Promise<{ passages: string[] } | AttemptFailure> {
  const ids = await idsOf(theCase);
  try {
    if (kind === 'osv') return { passages: toPassages(await askOsv(services.osvUrl, ids, theCase, signal)) };
    const key = readKey(services.tavilyKeyEnv);
    const texts = await askTavily(services.tavilyUrl, key, [...ids, theCase.title ?? ''], signal);
    return { passages: toPassages(texts.map((text) => redact(text, secretsIn([services.tavilyKeyEnv])))) };
  } catch (error) {
    if (!(error instanceof ServiceFailed)) throw error;
    return { status: 'infrastructure', reason: `${kind === 'osv' ? 'OSV' : 'Tavily'} ${error.message}.` };
  }
}
