import type { Json } from '../../../../languages/common/worker/protocol.ts';
import type { Dictionary } from '../../dictionary/dictionary.ts';
import type { Random } from '../../random.ts';
import type { InputSite } from '../sites.ts';

/** What a rewrite may draw on. */
export interface RewriteContext {
  random: Random;
  dictionary: Dictionary;
  /** The places of each benign input. */
  benign: InputSite[][];
  /** The strings of the attacks that no benign input has. */
  payloads: string[];
  /** How long a string may be made. */
  longest: number;
}

interface Common {
  /** Finishes "It differs by ...". Hits that the same rewrites made count as one cause. */
  name: string;
  /** How often it is tried. 1 suits a few dozen variants, and 4 a few thousand. */
  weight: number;
}

/** Gives one variant each time, by `random` alone, or nothing if this draw does not fit. */
export type Rewrite = Common &
  (
    | {
        /** It is tried only on strings and keys that match. */
        when?: RegExp;
        text(text: string, context: RewriteContext): string | undefined;
      }
    | { value(value: Json, context: RewriteContext, site: InputSite): Json | undefined }
  );

/** A family of rewrites for one kind of text. One with a `when` of its own keeps that. */
export const forTextsLike = (when: RegExp, family: Rewrite[]): Rewrite[] =>
  family.map((rewrite) => ({ when, ...rewrite }));
