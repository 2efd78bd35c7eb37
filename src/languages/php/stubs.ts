import { JUDGE_TASK, REACHED, SHOWS, type StubWriter, unfilled, unfilledJudge } from '../common/stubs.ts';

const [PROBE, REPRODUCER, JUDGE] = ['checks/probe.php', 'checks/reproducer.php', 'checks/judge.php'];
const START = '<?php\n\ndeclare(strict_types=1);\n';

const literal = (text: string): string => `'${text.replace(/['\\]/g, '\\$&')}'`;

const probe = (task: string): string => `${START}
// The project's vendor/autoload.php is loaded already. Require any other file from getcwd().

/** ${task} To throw is to refuse it. */
function probe(mixed $value): mixed
{
    // The search changes types too. Drop this if real callers can pass other things.
    if (!is_string($value)) {
        throw new InvalidArgumentException('not a string');
    }
    throw new LogicException('${unfilled(PROBE)}');
}
`;

const reproducer = (attack: string): string => `${START}
// The reported exploit, with a harmless effect. It runs in the project's folder.
// require 'vendor/autoload.php';

/** Return whether the input had its effect. Catch the exception by which a fix may refuse it. */
function isVulnerable(string $value): bool
{
    fwrite(STDERR, "${unfilled(REPRODUCER)}\\n");
    exit(1);
}

if (isVulnerable(${literal(attack)})) {
    echo "${SHOWS}\\n";
}
echo "${REACHED}\\n";
`;

const judge = `${START}
/** ${JUDGE_TASK} */
function judge(mixed $input, mixed $result, mixed $threw): bool
{
    throw new LogicException('${unfilledJudge(JUDGE)}');
}
`;

export const stubs: StubWriter = {
  isWatched: true,
  write: ({ task, attack }) => ({
    probe: { path: PROBE, text: probe(task) },
    reproducer: { path: REPRODUCER, text: reproducer(attack), run: `php "$CASE_DIR/${REPRODUCER}"` },
    judge: { path: JUDGE, text: judge },
  }),
};
