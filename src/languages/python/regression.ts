import {
  type CommandTest,
  literal,
  type ProbeTest,
  type RegressionPlan,
  readableText,
  type TestWriter,
} from '../common/regression.ts';
import { PYTHON } from './interpreter.ts';

const parsed = (value: unknown): string => `json.loads(${literal(JSON.stringify(value))})`;

/** What must hold of `seen`, the answer to `value`. */
function assertionsOf({ judge, pin }: ProbeTest): string[] {
  const failure = 'seen.get("threw") or seen.get("died")';
  switch (pin.kind) {
    case 'returns':
      return [`self.assertIsNone(${failure})`, `self.assertEqual(seen.get("result"), ${parsed(pin.result)})`];
    case 'does-not-return':
      return [`self.assertNotEqual(seen.get("result"), ${parsed(pin.result)})`];
    case 'throws':
      return ['self.assertIn("threw", seen)'];
    case 'survives':
      return ['self.assertNotIn("died", seen)'];
    case 'is-quick':
      return ['self.assertNotIn("died", seen)', `self.assertLess(seen.get("cpuMs", 0), ${pin.cpuMs})`];
    case 'lacks':
      return [
        `for text in strings_in(seen.get("${pin.part}")):`,
        `    self.assertNotRegex(text, ${literal(pin.pattern)})`,
      ];
    case 'satisfies-judge':
      return [
        `threw = bool(${failure})`,
        'facts = {"input": value, "result": seen.get("result"), "threw": threw, "error": seen.get("threw")}',
        `verdict = observe({"call": ${literal(judge ?? '')}, "name": "judge"}, facts)`,
        'self.assertFalse(verdict.get("result") or verdict.get("threw"), "The judge says that the flaw shows.")',
      ];
  }
}

const probeBody = (test: ProbeTest): string[] => [
  `value = ${parsed(test.input)}`,
  `seen = observe(${parsed(test.request)}, value)`,
  ...assertionsOf(test),
];

const commandBody = ({ run, safeExits, reached, forbidden }: CommandTest): string[] => [
  'with case_folder() as folder:',
  `    status, output = sh(${literal(run)}, folder)`,
  ...(forbidden ? [`self.assertNotIn(${literal(forbidden)}, output)`] : []),
  ...(reached ? [`self.assertIn(${literal(reached)}, output)`] : []),
  `self.assertIn(status, ${safeExits.length > 100 ? `range(${Math.max(...safeExits) + 1})` : JSON.stringify(safeExits)}, output)`,
];

const support = ({ callers, env, timeoutMs }: RegressionPlan): string => `

def observe(request: dict[str, Any], value: Any) -> Any:
    """Calls a probe in a process of its own, so that what the input does stays there."""
    once = ${parsed(callers)}[request.get("call", "")]
    with case_folder() as folder:
        (folder / "request.json").write_text(json.dumps({**request, "input": value}))
        _, output = sh(f'exec {once} "$CASE_DIR/request.json" "$CASE_DIR/answer.json"', folder)
        if not (folder / "answer.json").exists():
            raise RuntimeError(f"The probe did not load.\\n{output}")
        return json.loads((folder / "answer.json").read_bytes())


def strings_in(value: Any) -> list[str]:
    items = value.values() if isinstance(value, dict) else value if isinstance(value, list) else []
    return [value] if isinstance(value, str) else [text for item in items for text in strings_in(item)]


@contextlib.contextmanager
def case_folder() -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as name:
        for path, content in FILES.items():
            file = Path(name, path)
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(content)
            file.chmod(0o755)
        yield Path(name).resolve()


def sh(command: str, folder: Path) -> tuple[int | None, str]:
    # The Python that runs the tests comes first, since it has the project's dependencies.
    path = os.pathsep.join([os.path.dirname(sys.executable), os.environ["PATH"]])
    env = {**os.environ, "PATH": path, **${parsed(env)}, "CASE_DIR": str(folder)}
    try:
        run = subprocess.run(command, shell=True, env=env, capture_output=True, timeout=${timeoutMs / 1000}, check=False)
    except subprocess.TimeoutExpired:
        return None, "It did not finish."
    return run.returncode, (run.stdout + run.stderr).decode(errors="replace")

`;

function embed([path, content]: [string, Buffer]): string {
  const text = readableText(content)?.replace(/\\|'(?='|$)/g, '\\$&');
  const value =
    text === undefined ? `bytes.fromhex("${content.toString('hex')}")` : `'''\\\n${text}'''.encode()`;
  return `    ${literal(path)}: ${value},`;
}

/** A unittest case, which pytest runs too. */
function asPython(plan: RegressionPlan): string {
  const tests = plan.tests.flatMap((each, index) => [
    ...(index > 0 ? [''] : []),
    `    def test_${index + 1}(self) -> None:`,
    ...[literal(each.title), ...('pin' in each ? probeBody(each) : commandBody(each))].map(
      (line) => `        ${line}`,
    ),
  ]);
  return [
    ...plan.notes.map((note) => `# ${note}`),
    'from __future__ import annotations\n',
    ...['contextlib', 'json', 'os', 'subprocess', 'sys', 'tempfile', 'unittest'].map(
      (name) => `import ${name}`,
    ),
    'from collections.abc import Iterator\nfrom pathlib import Path\nfrom typing import Any\n\n',
    'class TestRegression(unittest.TestCase):',
    ...tests,
    support(plan),
    'FILES: dict[str, bytes] = {',
    ...[...plan.files].map(embed),
    '}\n\nif __name__ == "__main__":\n    unittest.main()\n',
  ].join('\n');
}

export const testWriter: TestWriter = {
  commands: /\.py\b|\bpython|\bpytest\b/i,
  dialect: ({ id, testFolder = 'tests' }) => ({
    name: `${testFolder}/test_${id.replaceAll('-', '_')}_regression.py`,
    write: asPython,
    bare: { file: 'test.py', program: PYTHON, write: asPython },
  }),
};
