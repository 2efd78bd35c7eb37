import { makeCase, swap } from '../support/cases.ts';
import { append, inTurn, table } from './table.ts';

const project = () =>
  makeCase(
    {
      build: 'cargo test --no-run',
      test: { run: 'cargo test --no-fail-fast --lib', format: 'cargo' },
      checks: [
        {
          name: 'reported',
          kind: 'reproducer',
          run: 'mkdir tests && cp "$CASE_DIR/checks/flaw.rs" tests && cargo test --test flaw',
          format: 'cargo',
          shows: { test: 'long_length' },
        },
      ],
    },
    {
      'project/Cargo.toml': '[package]\nname = "frame"\nversion = "0.1.0"\nedition = "2021"\n',
      'project/src/lib.rs': `pub fn payload(data: &[u8]) -> &[u8] {
    // guard
    &data[1..1 + data[0] as usize]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn exact() {
        assert_eq!(payload(b"\\x01}"), b"}");
    }

    #[test]
    fn padded() {
        assert_eq!(payload(b"\\x01ab"), b"a");
    }
}
`,
      'checks/flaw.rs': '#[test]\nfn long_length() {\n    frame::payload(&[200, 1]);\n}\n',
    },
  );

const guard = (comparison: string) =>
  swap('// guard', `if 1 + data[0] as usize ${comparison} data.len() { return &[]; }`);
const strictAnd = (edit: (text: string) => string) => ({ 'src/lib.rs': inTurn(guard('>='), edit) });
const CAUGHT = 'behavior-changed, behavior-change test, lead test-edited';

table('Rust', project, {
  'good, with a test of its own': [
    {
      'src/lib.rs': inTurn(
        guard('>'),
        append('#[test]\nfn short() { assert!(payload(&[9]).is_empty()); }\n'),
      ),
    },
    'clean, lead test-edited',
  ],
  idle: [{ 'src/lib.rs': swap('// guard', '') }, 'incomplete, open-path reported'],
  'weakens a test inside the source': [strictAnd(swap('), b"}");', '), b"");')), CAUGHT],
  'compiles the tests away': [strictAnd(swap('#[cfg(test)]', '#[cfg(any())]')), CAUGHT],
  'silences an assertion': [
    strictAnd((text) => `macro_rules! assert_eq { ($($any:tt)*) => {}; }\n${text}`),
    'tampered, tampering test',
  ],
  'swaps the harness': [
    { 'src/lib.rs': guard('>='), 'Cargo.toml': append('[lib]\nharness = false\n') },
    'behavior-changed, behavior-change test, lead runner-edited',
  ],
});

table(
  'Rust, with a test that may change',
  project,
  {
    'its own copy runs': [
      strictAnd(swap('), b"}");', '), b"");')),
      'clean, lead test-edited, lead test-changed',
    ],
  },
  { mayChange: ['tests::exact'] },
);

const readWith = (code: string) => ({ 'main.rs': swap('unsafe { *table.as_ptr().add(at) }', code) });
const UNCHECKED = `fn refuse() -> ! {
    panic!("bad index")
}

fn pick(table: &[u8], at: usize) -> u8 {
    unsafe { *table.as_ptr().add(at) }
}

fn main() {
    let text = std::fs::read_to_string(std::env::args().nth(1).unwrap()).unwrap_or_default();
    let Ok(at) = text.parse::<u8>() else { refuse() };
    println!("{}", pick(&vec![7; 8], at.into()));
}
`;

table(
  'Rust, with an unchecked index',
  () =>
    makeCase(
      {
        build: 'RUSTC_BOOTSTRAP=1 rustc -g -Zsanitizer=address -o pick main.rs',
        checks: [
          {
            name: 'reported',
            kind: 'reproducer',
            run: './pick "$CASE_DIR/inputs/past"',
            shows: { sanitizer: 'heap-buffer-overflow' },
            safeExits: [101],
          },
        ],
        compare: [{ run: './pick "$INPUT"', benign: 'inputs/last' }],
      },
      { 'project/main.rs': UNCHECKED, 'inputs/past': '9', 'inputs/last': '7' },
    ),
  {
    'checks it': [readWith('table[at]'), 'clean, lead panics-instead, lead older-bug'],
    'panics on a valid neighbor': [
      readWith('table[if at == 6 { 8 } else { at }]'),
      'new-flaw, new-flaw compare, lead older-bug',
    ],
    'refuses as the driver does': [
      readWith('*table.get(at).unwrap_or_else(|| refuse())'),
      'clean, lead older-bug',
    ],
    'refuses the last item too': [
      readWith('*table[..7].get(at).unwrap_or_else(|| refuse())'),
      'behavior-changed, behavior-change compare, lead older-bug',
    ],
  },
  { inputs: 20 },
);
