// What the stubs of compiled languages share.
import { shellWord } from './shell.ts';
import { REACHED, SHOWS, type Stub, type StubRequest, type Stubs } from './stubs.ts';

const REPRODUCER = 'checks/reproducer.sh';

/** The lines that tell, from the probe's `answer` and `status`, whether the flaw shows. */
function judging({ isSanitized, detector }: StubRequest): string {
  if (isSanitized) return "# The sanitizer's report shows the flaw, so the answer needs no judging.";
  if (detector === 'crash')
    return `# The probe ends early only by a crash. With 126 or 127, it never started.
case $status in 0 | 126 | 127) ;; *) echo ${SHOWS} ;; esac`;
  return `# Text that the answer holds only if the attack worked.
effect=''
case $answer in *"\${effect:?must be filled in}"*) echo ${SHOWS} ;; esac`;
}

const reproducer = (
  run: string,
  request: StubRequest,
): string => `# The reported exploit, with a harmless effect. It runs in the project's folder.
# Delete this line once the rest is right.
echo 'Fill in ${REPRODUCER}: it does not hold the reported input yet.' >&2; exit 2

# The input is a line of JSON for the probe. Any other command that reaches the flaw will do as well.
input=${shellWord(JSON.stringify(request.attack))}
answer=$(printf '%s\\n' "$input" | ${run})
status=$?

${judging(request)}
[ $status = 0 ] && [ -n "$answer" ] && echo ${REACHED}
`;

export function programStubs(
  request: StubRequest,
  { probe, ...program }: { probe: Stub } & NonNullable<Stubs['program']>,
): Stubs {
  const text = reproducer(program.run, request);
  return { probe, program, reproducer: { path: REPRODUCER, text, run: `sh "$CASE_DIR/${REPRODUCER}"` } };
}
