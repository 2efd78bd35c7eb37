/** What one recorded use of the project did when it was made again on both trees. */
export interface TriedCall {
  /** The recorder's name for the test that made it. */
  test?: string;
  /**
   * - `attack`: a detector fires on the base alone, or the base accepts what the patch refuses or makes harmless.
   * - `wording`: both trees throw an error of one type, with different messages.
   * - `same`: they do the same. `unknown`: they differ in another way, or it could not be made again.
   */
  shows: 'attack' | 'wording' | 'same' | 'unknown';
  /** With `wording`: the base's error. Untrusted text. */
  baseError?: string;
}
