/** How to find the text in a source file that is only read by people. Each pattern ends where that text begins. */
export interface Wording {
  /** Starts an error or a warning. If it ends with `(`, all the arguments are the message. */
  errorStart: RegExp;
  /** Starts text that may be data too, and so is a message only if it reads as a sentence. */
  textStart?: RegExp;
  lineComment: string;
  /** In a test, takes the source of a function or a module. Its first group that matches is that one's name. */
  sourceOf?: RegExp;
}
