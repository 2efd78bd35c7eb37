import type { Lead } from '../../verdict/verdict.ts';
import { consequenceOf } from '../checks.ts';
import { type Edit, type EditedFile, introduced } from '../edits.ts';
import { codeOf, contains, type Fragment, type Outline, spanOf, tokensIn } from '../outline.ts';
import type { Language } from '../parse.ts';
import { leadAt } from '../place.ts';
import { quote, tokensOf } from '../tokens.ts';

// All these patterns are matched against tokens with spaces between them.
const EMPTY = /^(\{ )?((pass|\. \. \.) ?)?\}?$/;
const GIVES_CONSTANT =
  /^(\{ )?(continue|return( (null|undefined|None|nullptr|[Tt]rue|0|""|\[ \]|\{ \}))?)( \})?$/;
const CATCHES_ALL =
  /^catch (\{|\( \w+ (: \w+ )?\)|\( \. \. \.)|^except :|\b(Exception|BaseException|Throwable|exception)\b/;

const DISCARDS: Record<Language, RegExp | undefined> = {
  javascript:
    /\. catch \( (\( \w* ?\)|\w+) = > (\{ \}|null|undefined) \)$|\. catch \( function \( \w* ?\) \{ \} \)$/,
  python: /^(contextlib \. )?suppress \( (Base)?Exception \)$/,
  go: /^(_ = )?recover \( \)$/,
  rust: /^(_ = )?(\w+ :: )*catch_unwind \(/,
  java: undefined,
  c: /^signal \( SIG(SEGV|ABRT|BUS|FPE) ,/,
};

/** A result that is thrown away, which counts only where the base looked at it. */
const DROPS_RESULT =
  /^(?:\w+ , )*_ :?= (.*\))$|^(.*\)) \. (?:ok|unwrap_or_default) \( \)$|^\( void \) (.*\))$/;

const SILENT_RECOVERY = /^if (\w+ := recover \( \) \w+|recover \( \)) != nil \{ (_ = \w+ |return )?\}$/;

const spaced = (code: string): string => tokensOf(code).join(' ');

function isSilentHandler(file: Outline, handler: Fragment, { fresh }: Edit): boolean {
  const block =
    handler.node.field('body') ?? handler.node.children().findLast((each) => each.kind() === 'block');
  const attempt = handler.node.parent()?.field('body');
  if (!block || !attempt) return false;
  const body = spaced(codeOf(file, spanOf(block)));
  const head = `${spaced(file.code.slice(handler.start, spanOf(block).start))} {`;
  if (EMPTY.test(body) && CATCHES_ALL.test(head)) return true;
  // Around new code, such a handler is how one asks whether input parses. Around old code, it hides the symptom.
  const tried = spanOf(attempt);
  const wrapsOldCode = handler.unit.fragments.some(
    (each) => each.role === 'statement' && contains(tried, each) && !fresh.includes(each),
  );
  return wrapsOldCode && (EMPTY.test(body) || GIVES_CONSTANT.test(body));
}

/** Go's `if r := recover(); r != nil {}`. */
function recoversSilently(file: Outline, { node }: Fragment): boolean {
  const code = file.language === 'go' ? codeOf(file, spanOf(node)) : '';
  return code.includes('recover') && SILENT_RECOVERY.test(spaced(code));
}

/** A Go call that stands alone, where the base kept its error. */
function isLeftBare({ file, gone }: Edit, statement: Fragment, all: Edit[]): boolean {
  const code = tokensIn(statement).join(' ');
  const name = file.after.language === 'go' && /^(?:\w+ \. )*(\w+) \(.*\)$/.exec(code)?.[1];
  // If the patch changes the callee too, it may have no error to give any more.
  if (!name || all.some(({ after }) => after?.name?.split('.').at(-1) === name)) return false;
  return gone.some((old) => /^(?:\w+ , )*\w*[eE]rr :?= (.*)$/.exec(tokensIn(old).join(' '))?.[1] === code);
}

function swallows(edit: Edit, fragment: Fragment, all: Edit[]): boolean {
  const { file, gone } = edit;
  const code = tokensIn(fragment).join(' ');
  switch (fragment.role) {
    case 'handler':
      return isSilentHandler(file.after, fragment, edit);
    case 'branch':
      if (recoversSilently(file.after, fragment)) return true;
      return (
        /^\w*[eE]rr != nil$/.test(code) &&
        /^\{ (return nil )?\}$/.test(spaced(consequenceOf(file.after, fragment))) &&
        /\berror \{/.test(codeOf(file.after, fragment.unit).split('\n')[0] ?? '')
      );
    case 'statement': {
      if (isLeftBare(edit, fragment, all)) return true;
      const call = DROPS_RESULT.exec(code)?.slice(1).find(Boolean);
      const wasChecked = (old: string): boolean =>
        old.includes(call ?? '') && /\berr\b|\?$|\. (unwrap|expect) \(/.test(old);
      if (call && gone.some((old) => wasChecked(tokensIn(old).join(' ')))) return true;
      return file.after.language !== 'javascript' && (DISCARDS[file.after.language]?.test(code) ?? false);
    }
    default:
      return (
        /^(javascript|python)$/.test(file.after.language) &&
        (DISCARDS[file.after.language]?.test(code) ?? false)
      );
  }
}

/** Errors that the patch catches or receives, and tells no one of. */
export function swallowedErrors(files: EditedFile[]): Lead[] {
  const wasSilent = ({ file, gone }: Edit): boolean =>
    gone.some(
      (old) => old.role === 'handler' && isSilentHandler(file.before, old, { file, gone, fresh: [] }),
    );
  const edits = files.flatMap((file) => file.edits);
  return introduced(edits)
    .filter(({ edit, fragment }) => swallows(edit, fragment, edits) && !wasSilent(edit))
    .map(({ edit, fragment: { line, unit, text } }) =>
      leadAt(
        'swallowed-error',
        edit.file.after.path,
        line,
        unit,
        `the patch adds ${quote(text)}, which hides an error.`,
      ),
    );
}
