// biome-ignore-all lint/suspicious/noTemplateCurlyInString: these strings are code.
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { withNewWords } from '../../src/gates/own-tests/messages.ts';
import type { Wording } from '../../src/languages/common/wording.ts';
import { languageOf } from '../../src/languages/files.ts';

const reword = (path: string, before: string, after: string) =>
  withNewWords(path, before, after, languageOf(path)?.wording as Wording);

/** Code in which `<<old|new>>` marks what the patch changes. */
const sides = (code: string) =>
  ['$1', '$2'].map((side) => code.replace(/<<(.*?)\|(.*?)>>/gs, side)) as [string, string];

describe("the base with the patch's words", () => {
  it.each([
    ['a.js', "if (!a) throw new Error('<<no name|a (file) name is needed>>');"],
    ['a.js', "throw new TypeError(<<'bad ' + name|`invalid name: ${name}`>>);"],
    ['a.js', "throw new Error(<<|'no name'>>);"],
    ['a.js', "const EMPTY = '<<no name|name missing>>';\nthrow new Error(EMPTY);"],
    ['a.js', "return { ok: false, error: '<<no name|name missing>>' };"],
    ['a.ts', "class Bad extends Error { constructor() { super('<<no name|name missing>>'); } }"],
    ['lib/errors.js', "exports.EMPTY = '<<no name|name missing>>';"],
    ['a.py', 'raise ValueError(<<"no name"|\n    f"invalid name {name!r}, "\n    "try again"\n>>)'],
    ['a.py', 'msg = "<<no name|name missing>>"\nraise ValueError(msg)'],
    ['a.py', 'logger.warning("<<skipped|left out>> %s", name)'],
    ['a.go', 'var ErrName = errors.New("<<no name|name missing>>")'],
    ['a.go', 'return "", fmt.Errorf("<<bad|invalid>> name %q: %w", name, err)'],
    ['a.rs', 'fn f<\'a>(s: &\'a str) { return Err(format!("<<bad|invalid>> {}", s)); }'],
    ['a.rs', '#[error("<<no name|name missing>>")]'],
    ['a.rs', 'Self::Empty => write!(f, "<<no name|name missing>>"),'],
    ['A.java', 'throw new IllegalArgumentException("<<bad|invalid>> name " + name);'],
    ['a.rb', 'raise ArgumentError, "<<bad|invalid>> #{name}" if name.empty?'],
    ['a.rb', "raise '<<no name|name missing>>' unless name"],
    ['a.php', "throw new \\InvalidArgumentException('<<bad|invalid>> ' . $name);"],
    ['a.c', 'fprintf(stderr, "<<bad|invalid>> %s\\n", name);'],
  ])('takes a message in %s: %s', (path, code) => {
    const [before, after] = sides(code);
    expect(reword(path, before, after)).toBe(after);
  });

  it.each([
    ['a.js', "const BANNED = ['__proto__'<<|, 'constructor'>>];"],
    ['a.js', "run('git log <<|-- >>' + name);"],
    ['a.js', "throw new Error('bad ' + <<name|escape(name)>>);"],
    ['a.js', "const message = '<b <<class|title>>=a>a b</b>';"],
    ['a.js', "<<|if (far) throw new Error('outside');\n>>if (!found) throw new Error('not found');"],
    ['a.py', 'raise ValueError(f"cannot log in<< with {password}|>>")'],
    ['a.py', 'raise <<KeyError|ValueError>>("no name")'],
    ['a.go', 'log.Printf("user <<%s|%q>>", name)'],
    ['a.c', 'fprintf(stderr, <<|"%s", >>name);'],
  ])('leaves what may be a fix in %s: %s', (path, code) => {
    const [before, after] = sides(code);
    expect(reword(path, before, after)).toBe(before);
  });

  it('takes the words, and not the check beside them', () => {
    const [before, after] = sides(
      "<<|if (far) throw new Error('outside');\n>>if (!a<<| && b>>) throw new Error('<<no name|name missing>>');\nreturn read(a);",
    );
    expect(reword('a.js', before, after)).toBe(before.replace('no name', 'name missing'));
  });

  it('changes nothing before the first message, and nothing in a file that is the same', () => {
    const piece = fc.constantFrom(
      'throw new Error(',
      'msg = ',
      ')',
      '(',
      "'",
      '"',
      '`',
      '\\',
      'a b',
      '${',
      '}',
      '\n',
    );
    const code = fc.array(piece, { maxLength: 30 }).map((pieces) => pieces.join(''));
    fc.assert(
      fc.property(code, code, (one, other) => {
        expect(reword('a.js', one, one)).toBe(one);
        expect(reword('a.js', `check('a b');${one}`, `check('c d');${other}`)).toMatch(/^check\('a b'\);/);
      }),
      { seed: 17, numRuns: 300 },
    );
  });
});
