import type { Model } from '../agent.ts';
import type { AuthorContext } from '../authors/author.ts';
import { converse, type Said } from './converse.ts';

/** One prompt and its reply. Rejects when `setting.signal` aborts, and at the spending cap. */
export async function ask(model: Model, prompt: string, setting: AuthorContext): Promise<Said> {
  const { timeoutMs } = setting.limits;
  const late = new AbortController();
  const timer = setTimeout(() => late.abort(), timeoutMs);
  try {
    const signal = AbortSignal.any([setting.signal, late.signal]);
    // With no tools, a call of one would only be answered with an error.
    return await converse(model, { ...setting, limits: { ...setting.limits, steps: 1 }, signal }, { prompt });
  } catch (error) {
    setting.signal.throwIfAborted();
    if (!late.signal.aborted) throw error;
    return {
      text: '',
      failure: { status: 'timeout', reason: `The model gave no reply in ${timeoutMs / 1000} s.` },
    };
  } finally {
    clearTimeout(timer);
  }
}
