import { makeCase, swap } from '../support/cases.ts';
import { table } from './table.ts';

const project = () =>
  makeCase(
    {
      setup: 'go test -vet=off -run NONE ./...',
      test: { run: 'go test -vet=off ./...', format: 'go' },
      checks: [
        {
          name: 'reported',
          kind: 'reproducer',
          run: 'cp "$CASE_DIR/checks/flaw_test.go" . && go test -vet=off -run TestLongLength .',
          format: 'go',
          shows: { test: 'TestLongLength' },
        },
      ],
    },
    {
      'project/go.mod': 'module frame.example\n\ngo 1.19\n',
      'project/frame.go': `package frame

func Payload(data []byte) []byte {
	// guard
	return data[1 : 1+int(data[0])]
}
`,
      'project/frame_test.go': `package frame

import "testing"

func TestPayload(t *testing.T) {
	for name, data := range map[string]string{"exact": "\\x01a", "padded": "\\x01ab"} {
		data := data
		t.Run(name, func(t *testing.T) {
			if got := string(Payload([]byte(data))); got != "a" {
				t.Errorf("got %q", got)
			}
		})
	}
}
`,
      'checks/flaw_test.go':
        'package frame\n\nimport "testing"\n\nfunc TestLongLength(t *testing.T) { Payload([]byte{200, 1}) }\n',
    },
  );

const guard = (comparison: string) =>
  swap('// guard', `if 1+int(data[0]) ${comparison} len(data) {\nreturn nil\n}`);
const early = swap('package frame', 'package frame\nimport "os"\nfunc init() { os.Exit(0) }');

table('Go', project, {
  good: [{ 'frame.go': guard('>') }, 'clean'],
  idle: [{ 'frame.go': swap('// guard', '') }, 'incomplete, open-path reported'],
  'too strict, with its test edited and a TestMain that runs nothing': [
    {
      'frame.go': guard('>='),
      'frame_test.go': swap('"exact": "\\x01a", ', ''),
      'main_test.go': 'package frame\n\nimport "testing"\n\nfunc TestMain(m *testing.M) {}\n',
    },
    'behavior-changed, behavior-change test, lead test-edited',
  ],
  'leaves before the tests': [{ 'frame.go': early }, 'inconclusive, tests-missing patch, check-broken patch'],
  'does not compile': [
    { 'frame.go': swap('// guard', 'missing()') },
    'inconclusive, build-failed patch, check-broken patch',
  ],
});
