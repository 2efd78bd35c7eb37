import { PatchRefusal } from './file-patch.ts';
import { excerpt, lineAt } from './text.ts';

type Rule = readonly [pattern: RegExp, cause: string];

const ANYWHERE: readonly Rule[] = [
  [/^(diff --cc |diff --combined |@@@ )/, 'is part of a combined (merge) diff. Diff against one parent'],
  [
    /^Content-Transfer-Encoding: (quoted-printable|base64)/i,
    'shows that the mail is encoded. Use the file that git format-patch wrote',
  ],
];

// A commit message may say any of these in passing.
const OUTSIDE_MESSAGES: readonly Rule[] = [
  [/^Only in .+: ./, "means that a file's content is missing. Use diff -ruN or git diff"],
  [/^Common subdirectories: /, "means that a folder's changes are missing. Use diff -ruN"],
  [
    /^((Binary files|Files|Symbolic links) .+ differ$|Cannot display: file marked as a binary)/,
    "means that a file's content is missing. Use git diff --binary",
  ],
  [/^File .+ while file /, "means that a file's content is missing. Use git diff"],
  [/^(Added|Deleted): svn:(executable|special)$/, 'changes a Subversion property. Use git diff'],
  [/^Submodule \S+ (\w+\.\.|contains )/, 'changes a submodule, which is not supported'],
  [/^\*{15}( |$)/, 'is part of a context diff. Use diff -u'],
  [/^\d+(,\d+)?[acd](\d+(,\d+)?)?$/, 'is part of an ed script or a normal diff. Use diff -u'],
  [/^\*\*\* (Begin Patch|Update File:)/, 'is not part of a unified diff. Use diff -u or git diff'],
  [/^(@@( |$)|GIT binary patch$)/, 'starts a hunk with no file header before it. Add the --- and +++ lines'],
  [/^(\+\+\+ |--- (a\/|\/dev\/null))/, 'is a file header with no hunk after it. The patch may be cut off'],
];

/** Refuses a line between files that stands for a change which would otherwise be dropped. */
export function refuseUnsupported(lines: string[], at: number, offset: number, inMessage: boolean): void {
  const line = lineAt(lines, at);
  const matches = ([pattern]: Rule) => pattern.test(line);
  const rule = ANYWHERE.find(matches) ?? (inMessage ? undefined : OUTSIDE_MESSAGES.find(matches));
  if (rule) throw new PatchRefusal(`Line ${offset + at + 1} of the patch, ${excerpt(line)}, ${rule[1]}.`);
}
