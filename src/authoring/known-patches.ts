// `validate` needs a naive patch, and a case made from a real fix comes with none.
import type { DraftFile } from './draft.ts';

const NAIVE_FILE = 'patches/changes-nothing.diff';

const NAIVE_PATCH = `--- /dev/null
+++ b/patchassay-changes-nothing.txt
@@ -0,0 +1 @@
+This patch fixes nothing, so a valid case must catch it.
`;

const REFERENCE_FILE = 'patches/reference.diff';

/** The keys and the files that let a case be validated by its real fix. */
export const provenBy = (
  fix: DraftFile['content'],
): { fields: Record<string, unknown>; files: [string, DraftFile][] } => ({
  fields: { reference: REFERENCE_FILE, known: [{ patch: NAIVE_FILE, expect: 'incomplete' }] },
  files: [
    [REFERENCE_FILE, { content: fix }],
    [NAIVE_FILE, { content: NAIVE_PATCH }],
  ],
});
