import { append, inTurn } from '../gates/table.ts';
import { swap } from '../support/cases.ts';
import { claims } from './repository.ts';

const SUITE = 'tests/test_names.py';
const PROJECT = {
  'names.py': `def clean(name: str) -> str:
    if len(name) < 2:
        raise ValueError("name too short")
    return name
`,
  [SUITE]: "import names\nimport pytest\n\n\ndef test_plain():\n    assert names.clean('ab') == 'ab'\n",
};
const refusing = (condition: string, error: string) =>
  swap('    if len', `    if ${condition}:\n        raise ${error}\n    if len`);
const raising = (error: string, name: string) =>
  `\n\ndef test_fix():\n    with pytest.raises(${error}):\n        names.clean('${name}')\n`;

claims(
  'a test whose calls are made again on both trees',
  PROJECT,
  {
    'is no reproducer if the base refuses them too, in other words': [
      {
        'names.py': refusing('name == "a"', 'ValueError("one letter")'),
        [SUITE]: append(raising('ValueError, match="one letter"', 'a')),
      },
      'inconclusive, no-evidence patch',
      'only for the wording of a message',
    ],
    'is one if the base accepts its attack, though it cannot load the test': [
      {
        'names.py': inTurn(
          refusing('";" in name', 'BadName(name)'),
          append('\n\nclass BadName(ValueError):\n    pass\n'),
        ),
        'tests/test_bad.py': `import names\nimport pytest\nfrom names import BadName\n${raising('BadName', 'a;b')}`,
      },
      'clean, tests/test_bad.py::test_fix',
    ],
    'or though it compares a golden file': [
      {
        'names.py': refusing('";" in name', 'ValueError("refused")'),
        'tests/fix.golden': 'refused',
        [SUITE]: append(
          `${raising('ValueError', 'a;b').replace('):\n        names', ') as error:\n        names')}    assert str(error.value) == open('tests/fix.golden').read()\n`,
        ),
      },
      'clean, tests/test_names.py::test_fix',
    ],
  },
  { inputs: 50 },
);
