// What the stubs of compiled languages share.
import { shellWord } from '../../../ecosystems/projects/shell.ts';
import { judgeStub } from './javascript.ts';
import { type Brief, REACHED, SHOWS, type Stub, type Stubs } from './stubs.ts';

const REPRODUCER = 'checks/reproducer.sh';

function reproducer(run: string, { attack, isSanitized }: Brief): string {
  const judging = isSanitized
    ? "# The sanitizer's report shows the flaw, so the answer needs no judging."
    : `case $answer in *"$effect"*) echo ${SHOWS} ;; esac`;
  const effect = isSanitized ? '' : "# Text that the answer holds only if the attack worked.\neffect=''\n";
  return `# The reported exploit, with a harmless effect. It runs in the project's folder.
# The input is a line of JSON for the probe. Any other command that reaches the flaw will do as well.
input=${shellWord(JSON.stringify(attack))}
${effect}
# Delete this line once the rest is right.
echo 'Fill in ${REPRODUCER}: it does not hold the reported input yet.' >&2; exit 2

answer=$(printf '%s\\n' "$input" | ${run})${isSanitized ? '' : ` || echo ${SHOWS} # It crashed.`}
${judging}
[ -n "$answer" ] && echo ${REACHED}
`;
}

export const programStubs = (probe: Stub, program: NonNullable<Stubs['program']>, brief: Brief): Stubs => ({
  probe,
  program,
  reproducer: { path: REPRODUCER, text: reproducer(program.run, brief), run: `sh "$CASE_DIR/${REPRODUCER}"` },
  judge: judgeStub('commonjs'),
});
