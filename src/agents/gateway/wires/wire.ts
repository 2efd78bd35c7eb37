import type { ToolCall } from '../../../store/bench/trace.ts';
import type { Model } from '../../agent.ts';
import type { Tokens } from '../../meter.ts';
import { count, type Fields } from '../json.ts';

export interface Reply {
  text: string;
  reasoning: string;
  calls: ToolCall[];
  /** In the service's own word. */
  finish?: string;
  /** Absent where the reply broke off, or is none. */
  end?: 'whole' | 'length' | 'refusal';
  tokens: Tokens & { reasoningTokens?: number };
}

export const NO_REPLY: Reply = { text: '', reasoning: '', calls: [], tokens: {} };

/** One protocol for asking a model. */
export interface Wire {
  /** The fields that are passed on. Others can choose another model, lift the cap or raise the price. */
  passed: string[];
  /** The field that holds the conversation. */
  turns: 'messages' | 'input';
  /** The fields that the model's settings decide. One that is undefined is taken out. */
  settings(body: Fields, model: Model): Fields;
  /** The tools' output in one turn. */
  results(turn: Fields): { id: unknown; text: string }[];
  readWhole(body: Fields): Reply;
  readStream(events: Fields[]): Reply;
}

/** A request may ask for less than the model's cap. */
export const capped = (asked: unknown, { maxTokens }: Model): number =>
  Math.min(count(asked) || maxTokens, maxTokens);
