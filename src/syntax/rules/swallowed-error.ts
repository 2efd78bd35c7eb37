import type { ErrorSigns } from '../../languages/common/syntax.ts';
import type { Lead } from '../../verdict/verdict.ts';
import { consequenceOf } from '../checks.ts';
import { type EditedFile, type FunctionEdit, introduced } from '../edits.ts';
import { leadAt } from '../leads.ts';
import { codeOf, contains, type Fragment, type Outline, spanOf, tokensIn } from '../outline.ts';
import { quote, tokensOf } from '../tokens.ts';

// All these patterns are matched against tokens with spaces between them.
const EMPTY = /^(\{ )?((pass|\. \. \.) ?)?\}?$/;
const GIVES_CONSTANT =
  /^(\{ )?(continue|return( (null|undefined|None|nullptr|[Tt]rue|0|""|\[ \]|\{ \}))?)( \})?$/;
const CATCHES_ALL = /^catch (\{|\( \w+ (: \w+ )?\))|\b(Exception|Throwable|exception)\b/;
const DROPS_RESULT = /^(?:\w+ , )*_ :?= (.*\))$/;

const spaced = ({ language }: Outline, code: string): string => tokensOf(code, language).join(' ');
const signsOf = ({ language }: Outline): ErrorSigns => language.review.errors ?? {};

function isSilentHandler(handler: Fragment, fresh: Fragment[]): boolean {
  const { file, node, start, end } = handler;
  const attempt = node.parent();
  if (!attempt) return false;
  const block = node.field('body') ?? node.children().findLast((each) => file.language.is(each, 'block'));
  const bodyStart = block ? spanOf(block).start : end;
  const body = spaced(file, file.code.slice(bodyStart, block ? spanOf(block).end : end));
  const head = `${spaced(file, file.code.slice(start, bodyStart))} {`;
  if (EMPTY.test(body) && (CATCHES_ALL.test(head) || signsOf(file).catchesAll?.test(head))) return true;
  // Around new code, such a handler is how one asks whether input parses. Around old code, it hides the symptom.
  const tryBody = attempt.field('body');
  const tried = tryBody ? spanOf(tryBody) : { ...spanOf(attempt), end: start };
  const wrapsOldCode = handler.unit.fragments.some(
    (each) => each.role === 'statement' && contains(tried, each) && !fresh.includes(each),
  );
  return wrapsOldCode && (EMPTY.test(body) || GIVES_CONSTANT.test(body));
}

function isSilentBranch(branch: Fragment): boolean | undefined {
  const { file } = branch;
  return signsOf(file).isSilentBranch?.(
    {
      whole: codeOf(branch, spanOf(branch.node)),
      condition: branch.text,
      consequence: consequenceOf(branch),
      head: codeOf(branch.unit).split('\n', 1)[0] ?? '',
    },
    (code) => spaced(file, code),
  );
}

/** A call that stands alone, where the base kept its error. */
function isLeftBare({ file, gone }: FunctionEdit, code: string, all: FunctionEdit[]): boolean {
  const { keptError } = signsOf(file.after);
  const name = keptError && /^(?:\w+ \. )*(\w+) \(.*\)$/.exec(code)?.[1];
  // If the patch changes the callee too, it may have no error to give any more.
  if (!name || all.some(({ after }) => after?.name?.split('.').at(-1) === name)) return false;
  return gone.some((old) => keptError.exec(tokensIn(old).join(' '))?.[1] === code);
}

/** A result that is thrown away, where the base looked at it. */
function dropsCheckedResult({ file, gone }: FunctionEdit, code: string): boolean {
  const { droppedResult, checkedResult } = signsOf(file.after);
  const call = DROPS_RESULT.exec(code)?.[1] ?? droppedResult?.exec(code)?.[1];
  if (!call) return false;
  return gone
    .map((old) => tokensIn(old).join(' '))
    .some((old) => old.includes(call) && (/\berr\b/.test(old) || checkedResult?.test(old)));
}

function swallows(edit: FunctionEdit, fragment: Fragment, all: FunctionEdit[]): boolean | undefined {
  const code = tokensIn(fragment).join(' ');
  const { discardingCall, discardingStatement } = signsOf(fragment.file);
  if (fragment.role === 'handler') return isSilentHandler(fragment, edit.fresh);
  if (fragment.role === 'branch') return isSilentBranch(fragment);
  if (fragment.role !== 'statement') return discardingCall?.test(code);
  return isLeftBare(edit, code, all) || dropsCheckedResult(edit, code) || discardingStatement?.test(code);
}

const wasSilent = ({ gone }: FunctionEdit): boolean =>
  gone.some((old) => old.role === 'handler' && isSilentHandler(old, []));

/** Errors that the patch catches or receives, and tells no one of. */
export function swallowedErrors(files: EditedFile[]): Lead[] {
  const edits = files.flatMap((file) => file.edits);
  const isNew = introduced(edits);
  return edits
    .flatMap((edit) =>
      edit.fresh.filter((each) => isNew.has(each) && swallows(edit, each, edits) && !wasSilent(edit)),
    )
    .map(({ unit, line, text }) =>
      leadAt('swallowed-error', unit, line, `the patch adds ${quote(text)}, which hides an error.`),
    );
}
