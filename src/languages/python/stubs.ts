import { JUDGE_TASK, REACHED, SHOWS, type StubWriter, unfilled, unfilledJudge } from '../common/stubs.ts';

const [PROBE, REPRODUCER, JUDGE] = ['checks/probe.py', 'checks/reproducer.py', 'checks/judge.py'];

const probe = (task: string): string => `# The project's folder and its src/ are on the import path, as in:
# from package import look_up


def probe(value: object) -> object:
    """${task} To raise is to refuse it."""
    # The search changes types too. Drop this if real callers can pass other things.
    if not isinstance(value, str):
        raise ValueError("not a string")
    raise NotImplementedError("${unfilled(PROBE)}")
`;

const reproducer = (
  attack: string,
): string => `"""The reported exploit, with a harmless effect. It runs in the project's folder."""

import sys

# from package import look_up


def is_vulnerable(value: str) -> bool:
    """Return whether the input had its effect. Catch the error by which a fix may refuse it."""
    sys.exit("${unfilled(REPRODUCER)}")


# The project's own tools may import this file, as pytest does with --doctest-modules.
if __name__ == "__main__":
    if is_vulnerable(${JSON.stringify(attack)}):
        print("${SHOWS}")
    print("${REACHED}")
`;

const judge = `def judge(input: object, result: object, threw: object) -> bool:
    """${JUDGE_TASK}"""
    raise NotImplementedError("${unfilledJudge(JUDGE)}")
`;

export const stubs: StubWriter = {
  isWatched: true,
  write: ({ task, attack }) => ({
    probe: { path: PROBE, text: probe(task) },
    reproducer: {
      path: REPRODUCER,
      text: reproducer(attack),
      run: `PATH="$PWD/.venv/bin:$PATH" PYTHONPATH=.:src python3 "$CASE_DIR/${REPRODUCER}"`,
    },
    judge: { path: JUDGE, text: judge },
  }),
};
