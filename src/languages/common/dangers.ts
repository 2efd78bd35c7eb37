/** What makes code dangerous. */
export interface Risk {
  does: string;
  /** Text that a file with this risk has, where no one function's name tells of it. */
  sign?: RegExp;
}

export interface DangerousCall extends Risk {
  /** Matched against all that comes before the arguments. */
  callee: RegExp;
  /** The arguments, as tokens with spaces between them, must match the one and not the other. */
  given?: RegExp;
  unless?: RegExp;
  /** The file must match, where the name alone is too common. */
  inFile?: RegExp;
}

export interface DangerousAssignment extends Required<Risk> {
  /** Matched against tokens with spaces between them. */
  sets: RegExp;
}

export const CODE = 'runs text as code';
export const SHELL = 'runs a shell command';
export const OBJECTS = 'builds any object that its input names';
export const TRUST = 'turns off the check of certificates';
export const TEMPORARY = 'names a temporary file that another user can make first';
export const HASH = 'uses a broken hash';
export const HTML = 'writes text as HTML';

/** A first argument that is one literal, which no input can reach. */
export const CONSTANT = /^"(?:[^"\\]|\\.)*"( ,|$)/;
/** A shell, and a command that is not one literal. */
export const SHELL_ARGUMENTS = /("(\/bin\/)?(ba)?sh" , "-c"|"cmd(\.exe)?" , "\/c")(?! , "[^"]*"( ,|$))/i;
