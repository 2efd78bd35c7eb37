import { readCall } from './calls.ts';
import { DANGERS, type Danger, SETTINGS } from './dangers.ts';
import { type Fragment, type Outline, tokensIn } from './outline.ts';

/** What is dangerous in a call or an assignment. Two that are dangerous in one way give the same object. */
export function dangerOf({ language, code }: Outline, fragment: Fragment): Pick<Danger, 'does'> | undefined {
  if (fragment.role === 'statement') {
    // In a callback, it is found as a statement of its own.
    const [own = ''] = tokensIn(fragment)
      .join(' ')
      .split(/= > \{|\bfunc(?:tion)? \(/);
    return SETTINGS.find(({ sets }) => sets.test(own));
  }
  if (fragment.role !== 'call') return undefined;
  const call = readCall(fragment);
  const args = call.args.map((tokens) => tokens.join(' ')).join(' , ');
  return DANGERS[language].find(
    ({ callee, given, unless, inFile }) =>
      callee.test(call.callee) &&
      (given?.test(args) ?? true) &&
      !unless?.test(args) &&
      (inFile?.test(code) ?? true),
  );
}
