import fc from 'fast-check';
import { beforeAll, describe, expect, test } from 'vitest';
import type { CallRecording, CallStep, RecordedValue } from '../../src/languages/common/recording.ts';
import { recorder } from '../../src/languages/python/recorder/recorder.ts';
import { callsOf } from '../../src/search/derive/calls.ts';
import { longTest } from '../support/long.ts';
import { answersOf, record, scriptFor } from '../support/recording.ts';

const LIBRARY = `
import os, re, sys, warnings, zipfile

BLANKS = " "  # CHANGED
TRIMMED = re.compile(f"[{BLANKS}]")

def trim(text):
    return TRIMMED.sub("", text)

def wrap(text):
    return f"<{text}>"  # CHANGED

def each(*texts):
    for text in texts:
        yield wrap(text)

def first_name(archive):
    return wrap(zipfile.ZipFile(archive).namelist()[0])

def read(folder, name):
    wrap(name)
    with open(os.path.join(folder, name)) as file:
        return file.read()

def apply(function):
    return wrap(function())

def old():
    warnings.warn("old", DeprecationWarning, stacklevel=2)

def variable_of_caller(name):
    return sys._getframe(1).f_locals[name]

class Page:
    def __init__(self):
        self.parts = {}
        self.prefix = ""

    @classmethod
    def of(cls, text):
        page = cls()
        page["body"] = text
        return page

    def __setitem__(self, key, text):
        self.parts[key] = wrap(text)

    def __getitem__(self, key):
        return self.parts[key]

    def __call__(self, text):
        return self.prefix + wrap(text) + "".join(self.parts.values())

    def __enter__(self):
        return self

    def __exit__(self, *error):
        pass

    def split(self):
        return 0, Page()

default = Page()
`;

const USES = `
import io, re, zipfile
import pytest
import library
from library import Page

class Loud(Page):
    def __call__(self, text):
        return super().__call__(text) + "!"

@pytest.fixture(scope="module")
def shared():
    page = Page()
    page.prefix = "shared"
    return page

def test_functions():
    assert library.trim("constant") == "constant"
    assert list(library.each("listed")) == ["<listed>"]
    for text in library.each("looped"):
        assert text == "<looped>"
    assert library.default("instance") == "<instance>"
    pytest.raises(TypeError, lambda: library.wrap(1, 2))

def test_objects():
    assert Page.of("class method")["body"] == "<class method>"
    with Page() as page:
        page["key"] = "item"
        assert page["key"] == "<item>"
    _, other = Page().split()
    other.parts["end"] = "."
    assert other("unpacked") == "<unpacked>."

def test_first_use(shared):
    shared.unused = 1
    for text in ["one", "two"]:
        assert shared(text)

def test_second_use(shared):
    assert shared("three")

def test_definitions():
    text = "closure"
    def give():
        return text
    assert library.apply(give) == "<closure>"
    other = "lambda"
    assert library.apply(lambda: other) == "<lambda>"
    assert library.apply(Loud.of("subclass").split)

def test_archive():
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.writestr("entry", "")
    assert library.first_name(io.BytesIO(buffer.getvalue())) == "<entry>"

def test_files(tmp_path):
    (tmp_path / "site").mkdir()
    (tmp_path / "x").write_text("outside")
    (tmp_path / "site" / "x").write_text("inside")
    assert library.read(str(tmp_path / "site"), "./x") == "inside"

def test_rebuilt_values(tmpdir):
    library.wrap([re.compile("pattern", re.I), 1j, slice(2)])
    library.wrap(tmpdir.join("local"))

def test_too_much(request):
    library.wrap([[0] * 201, request, 1.0, 2**60, (b"\\xff",)])
`;

const pytest = (tests: string, more = {}) =>
  record(recorder, {
    files: { 'library.py': LIBRARY, 'test_uses.py': tests },
    command: 'python3 -m pytest',
    ...more,
  });

describe('a recorded run of pytest', () => {
  let recordings: CallRecording[];
  const described = (text: string) => scriptFor(recordings, text).steps.map(recorder.describe);

  beforeAll(async () => {
    const run = await pytest(USES);
    expect(run.status, run.output).toBe(0);
    recordings = run.recordings;
  });

  // The probe's tree has no test file.
  longTest.each([
    ['constant', 'a b', 'ab'],
    ['listed', 'x', ['<x>']],
    ['looped', 'x', ['<x>']],
    ['instance', 'x', '<x>'],
    ['class method', 'x', '<x>'],
    ['unpacked', 'x', '<x>.'],
    ['closure', 'x', '<x>'],
    ['lambda', 'x', '<x>'],
    ['pattern', 'x', "<[re.compile('x', re.IGNORECASE), 1j, slice(None, 2, None)]>"],
    ['/local', '/x', expect.stringMatching(/^<\/.+\/x>$/)],
    ['entry', 'x', '<x>'],
    ['./x', '../x', 'outside'],
  ])('gives a probe for "%s"', async (text, input, answer) => {
    const script = scriptFor(recordings, text);
    expect(await answersOf(recorder, script, { 'library.py': LIBRARY }, [input])).toEqual([answer]);
  });

  test.each([
    ['test_archive', 'writestr'],
    ['test_files', 'write_text'],
  ])(
    'the call that is derived from %s keeps the step %s, which changes an object through another',
    (name, member) => {
      const recording = recordings.find(({ test }) => test.endsWith(name));
      const [{ steps }] = callsOf({ ...recording, origin: 'old-test', recorder });
      expect(steps.map((step) => step.member)).toContain(member);
    },
  );

  test('follows an item into an object and out of it', () => {
    expect(described('item')).toEqual(expect.arrayContaining(["…['key'] = value", "…['key']"]));
  });

  test("carries a test's own class", () => {
    const { source } = recorder.writeProbe(scriptFor(recordings, 'subclass'));
    expect(source).toContain('class Loud(Page):');
  });

  test('keeps what set a shared object up, and neither other inputs nor what other tests did', () => {
    expect(described('two')).toEqual(['Page()', "….prefix = 'shared'", '….unused = 1', '…(value)']);
    expect(described('three')).toEqual(['Page()', "….prefix = 'shared'", '…(value)']);
  });

  test('names the test, and says what cannot be stored', () => {
    const { steps } = recordings.find(({ test }) => test === 'test_uses.py::test_too_much');
    expect(steps.map(recorder.describe)).toEqual([
      String.raw`wrap([<list>, <${steps[0].args[0].items[1].type}>, 1.0, 0x1000000000000000, (b'\xff',)])`,
    ]);
  });
});

const WATCHFUL = `
import dataclasses, multiprocessing, os, subprocess, sys, threading, traceback, warnings, weakref
from unittest import mock
import pytest
import library

def test_a_warning_names_its_caller():
    with warnings.catch_warnings(record=True) as seen:
        warnings.simplefilter("always")
        library.old(); line = sys._getframe().f_lineno
    assert (seen[0].filename, seen[0].lineno) == (__file__, line)

def test_no_warning_is_added():
    with warnings.catch_warnings(record=True) as seen:
        warnings.simplefilter("always")
        library.apply(lambda: "\\$ is no escape")
    assert not seen

def test_variables_are_seen():
    hidden = 1
    assert library.variable_of_caller("hidden") == eval("hidden") == locals()["hidden"]

def test_objects_die():
    pair = library.Page().split()
    page = weakref.ref(pair[1])
    del pair
    assert page() is None

def test_private_names_and_annotations():
    @dataclasses.dataclass
    class Box(library.Page):
        size: dataclasses.InitVar[int]
        def get(self):
            self.__size = 1
            self.__size += 1
            return self.__size
    box = Box(1)
    assert box.get() == box._Box__size == 2

def test_errors_are_the_same():
    page = library.Page()
    with pytest.raises(AttributeError, match="'Page' object has no attribute 'none'"):
        page.none
    with pytest.raises(TypeError, match="'dict' object is not callable"):
        page.parts()
    with pytest.raises(TypeError, match="'Page' and 'int'"):
        page + 1

def test_mocks_see_only_the_test():
    with mock.patch("builtins.open") as opened, mock.patch.dict(os.environ, clear=True):
        library.apply(lambda: "mocked")
    assert not opened.called

def test_other_processes_and_threads():
    for kind in (threading.Thread, multiprocessing.get_context("fork").Process):
        other = kind(target=library.wrap, args=["other"])
        other.start()
        other.join()
    code = "import library; print(library.wrap('child'))"
    assert subprocess.check_output([sys.executable, "-c", code], stderr=subprocess.STDOUT) == b"<child>\\n"

def test_that_fails():
    assert library.wrap("failing") == "other"
`;

test('tests that watch their surroundings end as they would, and leave no rewritten code behind', async () => {
  const command = 'python3 -m pytest -q; env -u PYTHONPATH python3 -m pytest -q';
  const { output, recordings } = await pytest(WATCHFUL, { command });
  expect(output.match(/\d+ failed, \d+ passed/g), output).toEqual([
    '1 failed, 8 passed',
    '1 failed, 8 passed',
  ]);
  expect(output.match(/^E +AssertionError: assert '<failing>' == 'other'/gm)).toHaveLength(2);
  expect(scriptFor(recordings, 'failing').steps).toHaveLength(1);
});

test('a script keeps its exit status', async () => {
  const files = { 'library.py': LIBRARY, 'test.py': 'import library\nassert library.wrap("a") == "b"\n' };
  const { status, recordings } = await record(recorder, { files, command: 'python3 test.py' });
  expect([status, recordings.length]).toEqual([1, 1]);
});

test("past the limit, only the patch's own tests are recorded", async () => {
  const tests = (name: string) => `import library\nfor n in range(5):\n    library.wrap(f"${name}{n}")\n`;
  const { recordings } = await record(recorder, {
    files: { 'library.py': LIBRARY, 'test_old.py': tests('old'), 'test_own.py': tests('own') },
    command: 'python3 -c "import test_old, test_own"',
    ownTests: ['test_own.py'],
    limits: { recordings: 2 },
  });
  expect(recordings.map(({ steps }) => steps[0].at.file)).toEqual([
    ...Array(2).fill('test_old.py'),
    ...Array(5).fill('test_own.py'),
  ]);
});

const MANY = `
import resource, library
shared = library.Page()

def test_one(number):
    page = library.Page.of(str(number) * 200)
    shared.prefix = page.split()[1]("text")
    shared(page["body"])

def peak_after(numbers):
    for number in numbers:
        test_one(number)
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss

first = peak_after(range(4000))
print(peak_after(range(4000, 20000)) - first)
`;

longTest('memory stays flat over 20,000 tests', async () => {
  const files = { 'library.py': LIBRARY, 'test.py': MANY };
  const { output, recordings } = await record(recorder, { files, command: 'python3 test.py' });
  expect(recordings).toHaveLength(2000);
  expect(Number(output), output).toBeLessThan(8 * 1024);
});

test('any text in a value, a keyword or a member reaches the project as that text', async () => {
  const anyText = fc.oneof(
    fc.string({ unit: 'binary' }),
    fc.string(),
    fc.constantFrom('class', "'\\", '\ud800'),
  );
  const texts = fc.sample(anyText, { seed: 1, numRuns: 200 });
  const scalar = (value: string): RecordedValue => ({ kind: 'scalar', value });
  const imported = (name: string): RecordedValue => ({ kind: 'import', module: 'echo', names: [name] });
  const latin1 = (text: string) => Buffer.from(text).toString('latin1');
  const steps = texts.flatMap((text, index): CallStep[] => [
    { action: 'get', target: imported('names'), member: `_${text}`, args: [] },
    {
      action: 'call',
      target: imported('echo'),
      args: [
        { kind: 'result', step: 2 * index },
        { kind: 'bytes', latin1: latin1(text) },
      ],
      keywords: { [text]: scalar(text), input: { kind: 'input', before: text, after: text } },
    },
  ]);
  const items = texts.map((_, index): RecordedValue => ({ kind: 'result', step: 2 * index + 1 }));
  steps.push({ action: 'call', target: imported('echo'), args: items });
  const echo = `
class Names:
    def __getattribute__(self, name):
        return name
names = Names()
def echo(*args, **keywords):
    return [*args, *keywords.items()]
`;
  const [answer] = await answersOf(recorder, { steps, returns: steps.length - 1 }, { 'echo.py': echo }, [
    'x',
  ]);
  expect(answer).toEqual(
    texts.map((text) => [`_${text}`, latin1(text), [text, text], ['input', `${text}x${text}`]]),
  );
});
