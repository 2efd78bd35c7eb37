// A plan's checks as shell commands, and the script that gives them what the plan's own runner would.
import { shellWord } from '../../../languages/common/shell.ts';
import { restoring } from '../../stored-copy.ts';
import type { PlanCheck } from './plan.ts';

export const SCRIPT_FILE = 'checks/plan.sh';
export const HELPERS_FOLDER = 'checks/plan';
export const REACHED = 'PPV_REACHED';
/** The status by which the script says that an assertion failed. The check's own could be any. */
export const FAILED = 70;

export const FIXED_ENV = {
  LANG: 'C',
  LC_ALL: 'C',
  TZ: 'UTC',
  NO_COLOR: '1',
  TERM: 'dumb',
  PYTHONHASHSEED: '0',
};

const PLACEHOLDERS = new Map([
  ['{checkout}', '"$PPV_CHECKOUT"'],
  ['{plan_dir}', '"$PPV_PLAN_DIR"'],
  ['{scratch}', '"$PPV_SCRATCH"'],
  // The check then breaks on the base, which is a gap. Leaving it out could make a bad patch clean.
  ['{side}', `"\${PPV_SIDE:?no check is told which tree it runs on, so take this out of the case}"`],
]);

const SET_BY_RUNNER = /^(PPV_(CHECKOUT|SCRATCH|PLAN_DIR|CASE_ID|REACHED_MARKER)|TEMP|TMP|TMPDIR)$/;

export const SCRIPT = `# Gives an imported check what its plan's runner would: a scratch folder and its own copy of the helper files.
export PPV_CHECKOUT="$PWD" PPV_REACHED_MARKER=${REACHED}
PPV_SCRATCH=$(mktemp -d) && PPV_PLAN_DIR=$(mktemp -d) && captured=$(mktemp -d) || exit 126
export PPV_SCRATCH PPV_PLAN_DIR TMPDIR="$PPV_SCRATCH" TMP="$PPV_SCRATCH" TEMP="$PPV_SCRATCH"
if [ -d "$CASE_DIR/${HELPERS_FOLDER}" ]; then
  ${restoring(`"$CASE_DIR/${HELPERS_FOLDER}"`, '"$PPV_PLAN_DIR"')} || exit 126
fi

# Exits with ${FAILED} if the command fails. One that could not start has asserted nothing.
asserts() {
  "$@" </dev/null
  case $? in 0) exit 0 ;; 126 | 127) exit 126 ;; *) exit ${FAILED} ;; esac
}

# The same, for a command that must first put the marker on a line of its standard output.
asserts_once_reached() {
  (asserts "$@") >"$captured/out"
  status=$?
  cat "$captured/out"
  grep -aqx "[[:space:]]*$PPV_REACHED_MARKER[[:space:]]*" "$captured/out" && exit $status
  echo "The check ended with no line of $PPV_REACHED_MARKER on its standard output." >&2
  exit 1
}

# Gives one stream of a command, to be compared. Its status is a check of its own.
stream() {
  wanted=$1
  shift
  "$@" </dev/null >"$captured/out" 2>"$captured/err"
  [ "$wanted" = stderr ] || cat "$captured/out"
  [ "$wanted" = stdout ] || cat "$captured/err"
}
`;

/** One argument, in which the placeholders alone are expanded. */
export function planWord(text: string): string {
  const parts = text.split(/(\{(?:checkout|plan_dir|scratch|side)\})/).filter(Boolean);
  return parts.map((part) => PLACEHOLDERS.get(part) ?? shellWord(part)).join('') || "''";
}

/** The plan's runner overrides these, so a check's own value never counted. */
export const isOverridden = (name: string): boolean =>
  Object.hasOwn(FIXED_ENV, name) || SET_BY_RUNNER.test(name);

/** `through` is a function of the script, with its arguments. */
export function commandOf({ argv, cwd, env }: PlanCheck, through?: string): string {
  const settings = Object.entries(env)
    .filter(([name]) => !isOverridden(name))
    .map(([name, value]) => `${name}=${planWord(value)}`);
  // `env` starts a program and never a word of the shell, but takes a name with `=` for a setting.
  const starter = argv[0]?.includes('=') ? ['nice', '-n', '0', '--'] : [];
  return [
    `. "$CASE_DIR/${SCRIPT_FILE}"`,
    ...(cwd === '.' ? [] : [`cd ${shellWord(`./${cwd}`)}`]),
    [through ?? [], 'env', '--', settings, starter, argv.map(planWord)].flat().join(' '),
  ].join(' && ');
}
