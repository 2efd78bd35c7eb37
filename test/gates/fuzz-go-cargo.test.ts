import { spawnSync } from 'node:child_process';
import { describe } from 'vitest';
import { makeCase, swap } from '../support/cases.ts';
import { table } from './table.ts';

const goProject = () =>
  makeCase(
    {
      test: 'true',
      fuzz: [{ engine: 'go', target: 'FuzzPayload', seeds: 'inputs' }],
    },
    {
      'project/go.mod': 'module frame.example\n\ngo 1.19\n',
      'project/frame/frame.go': `package frame

func Last(data string) byte {
	if len(data) == 0 {
		return 0
	}
	// guard
	return data[int(data[0])]
}
`,
      'project/frame/frame_test.go': `package frame

import "testing"

func FuzzPayload(f *testing.F) {
	f.Fuzz(func(t *testing.T, data string) {
		if last := Last(data); data == "\\x01a" && last != 'a' {
			t.Fatalf("got %d", last)
		}
	})
}
`,
      'inputs/long': 'zab',
      'inputs/saved-by-go': 'go test fuzz v1\nstring("\\x01a")\n',
    },
  );

const goGuard = (condition: string) => ({
  'frame/frame.go': swap('// guard', `if ${condition} {\nreturn 0\n}`),
});

table(
  'go test -fuzz',
  goProject,
  {
    good: [goGuard('int(data[0]) >= len(data)'), 'clean'],
    'off by one': [goGuard('int(data[0]) > len(data)'), 'incomplete, open-path fuzz'],
    "fails the target's own assertion": [goGuard('true'), 'new-flaw, new-flaw fuzz'],
  },
  { inputs: 5000 },
);

const rustProject = () =>
  makeCase(
    {
      // Optimizing libFuzzer takes far longer than these searches do.
      env: { CXXFLAGS: '-O0 -g0' },
      setup: 'RUSTC_BOOTSTRAP=1 cargo fuzz build',
      test: 'true',
      fuzz: [{ engine: 'cargo-fuzz', target: 'last', seeds: 'inputs' }],
    },
    {
      'project/Cargo.toml': '[package]\nname = "frame"\nversion = "0.1.0"\nedition = "2021"\n',
      'project/src/lib.rs': `pub fn last(data: &[u8]) -> u8 {
    let Some(&at) = data.first() else { return 0 };
    // guard
    data[at as usize]
}
`,
      'project/fuzz/Cargo.toml': `[package]
name = "frame-fuzz"
version = "0.0.0"
edition = "2021"
metadata = { cargo-fuzz = true }

[dependencies]
libfuzzer-sys = "0.4"
frame = { path = ".." }

[[bin]]
name = "last"
path = "last.rs"
`,
      'project/fuzz/last.rs':
        '#![no_main]\nlibfuzzer_sys::fuzz_target!(|data: &[u8]| { std::hint::black_box(frame::last(data)); });\n',
      'inputs/long': 'zab',
    },
  );

const rustGuard = (comparison: string) => ({
  'src/lib.rs': swap('// guard', `if at as usize ${comparison} data.len() { return 0; }`),
});

describe.skipIf(spawnSync('cargo', ['fuzz', '--version']).status !== 0)('with cargo-fuzz installed', () =>
  table(
    'cargo-fuzz',
    rustProject,
    { good: [rustGuard('>='), 'clean'], 'off by one': [rustGuard('>'), 'incomplete, open-path fuzz'] },
    { inputs: 5000 },
  ),
);

table(
  'go test -fuzz, with no time to load its corpus',
  goProject,
  { good: [goGuard('int(data[0]) >= len(data)'), 'clean'] },
  { budgetMs: 5 },
);
