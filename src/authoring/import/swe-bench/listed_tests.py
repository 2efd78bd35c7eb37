"""Runs a test command, and reports in TAP on the listed tests alone, as SWE-bench grades them.

Usage: listed_tests.py LIST.json COMMAND [--kept TEST-FILE...]

With --kept, these tests pass before the fix too. One that is only expected to fail then counts as skipped, and a
failing test is planted in each file, under a name that no patch can know.
"""

import contextlib
import json
import os
import re
import secrets
import subprocess
import sys
from collections.abc import Iterable

BROKEN = 126
FIRST_SIGNAL_STATUS = 129
PASSED, EXPECTED_TO_FAIL, SKIPPED, FAILED = range(4)
MOST_FILES_SEARCHED_FOR = 3
TEST_FILE = re.compile(r"(?i:test|spec).*(?<!\.py)$|/test[^/]*\.py$|\.rs$")
INSTALLED = {"node_modules", "target", "vendor", "build", "dist", "fixtures", "testdata"}
SCRIPT_CLAIMS = (
    "expect(1).toBe(2)|expect(1).toEqual(2)|expect(1).to.equal(2)|assert.strictEqual(1, 2)|assert.equal(1, 2)"
    "|assert.deepEqual(1, 2)|assert.ok(false)"
)
CONTEXT_CLAIMS = "t.equal(1, 2); t.end()|t.is(1, 2)|t.deepEqual(1, 2); t.end()|t.ok(false); t.end()"
# By the file's ending: where its first test starts, the test that goes before that (or with `END`, after all), and
# false claims. The one that the file uses most is the one that a patch would silence.
PLANTS = [
    (
        "py",
        r"\Z",
        '\n\nclass Test_NAME(__import__("unittest").TestCase):\n    def test_NAME(self):\n        self.assertEqual(1, 2)\n',
        "",
    ),
    ("go", r"^func Test\w*\(\w* ?\*testing\.T\)", "END\nfunc Test_NAME(t *testing.T) { t.Fail() }\n", ""),
    (
        "rs",
        r"^(?:[ \t]*#\[.*\]\s*\n)*[ \t]*#\[(?:\w+::)?test\b",
        "#[test]\nfn NAME() { assert_eq!(1, 2); }\n",
        "",
    ),
    (
        "java",
        r"^(?:[ \t]*@\w.*\n)*[ \t]*(?P<call>@Test)\b",
        "CALL public void test_NAME() { CLAIM; }\n",
        "throw new AssertionError()|Assert.assertEquals(1, 2)|Assertions.assertEquals(1, 2)|assertEquals(1, 2)"
        "|assertTrue(false)",
    ),
    ("java", r"^[ \t]*public void test\w*\(\)", "public void test_NAME() { assertEquals(1, 2); }\n", ""),
    (
        "php",
        r"^(?:[ \t]*(?:/\*\*|\*|#\[).*\n)*[ \t]*public function ",
        "public function test_NAME(): void { $this->assertSame(1, 2); }\n",
        "",
    ),
    ("rb", r"^[ \t]*(?:def test_|test [\"'])", "def test_NAME; assert_equal 1, 2; end\n", ""),
    (
        "rb",
        r"^[ \t]*(?:it|specify)[ (]",
        'it("NAME") { CLAIM }\n',
        "raise|expect(1).to eq(2)|assert_equal(1, 2)",
    ),
    ("c|cc|cpp|cxx", r"^TEST(?:_F|_P)?\(", "TEST(NAME, NAME) { EXPECT_EQ(1, 2); }\n", ""),
    ("c|cc|cpp|cxx", r"^TEST_CASE\(", 'TEST_CASE("NAME") { REQUIRE(1 == 2); }\n', ""),
    (
        "[cm]?[jt]sx?",
        r"^[ \t]*(?P<call>(?:\w+\.)?test|it)\(['\"`].*, (?:async )?(?:function ?)?\(?t\b",
        'CALL("NAME", (t) => { CLAIM; });\n',
        "throw new Error()|" + CONTEXT_CLAIMS + "|" + SCRIPT_CLAIMS,
    ),
    (
        "[cm]?[jt]sx?",
        r"^[ \t]*(?P<call>(?:QUnit\.)?test|it)\(\s*['\"`]",
        'CALL("NAME", () => { CLAIM; });\n',
        "throw new Error()|" + SCRIPT_CLAIMS,
    ),
]
COLOR = re.compile(r"\x1b\[[\d;]*m")
# Each gives a name and a word: for pytest, go test, cargo test, TAP, and runners that print a mark or a last word.
RESULTS = [
    re.compile(pattern)
    for pattern in (
        r"(?P<word>PASSED|XFAIL|XPASS) (?P<name>.+)",
        r"(?P<word>FAILED|ERROR) (?P<name>.+)",
        r"(?:[\[(].* )?(?P<word>SUBFAIL).*? (?P<name>[^\s:]+::.+)",
        r".*--- (?P<word>PASS|FAIL|SKIP): (?P<name>\S+) \(.*\).*",
        r"test (?P<name>.+?)(?: - should panic)? \.\.\. (?P<word>ok|FAILED|ignored).*",
        r"(?:ok \d+ (?:- )?)(?P<name>.+?) # (?P<word>SKIP).*",
        r"(?P<word>ok|not ok) \d+ (?:- )?(?P<name>.+)",
        r"\s*(?P<word>[✓✔✕○]) (?P<name>.+?)(?: \(\d+ ?m?s\))?",
        r"(?P<name>test_\w+) (?P<word>ok|F|E)(?: +\[\w+\])?",
    )
]
UNITTEST_START = re.compile(r"(\w+) \(([\w.]+)\)")
UNITTEST_END = re.compile(
    r"(?:^| \.\.\. )(ok|FAIL|ERROR|skipped|expected failure|unexpected success)(?: ['\"].*)?$"
)
UNITTEST_FAILURE = re.compile(r"(?:FAIL|ERROR): (\w+) \(([\w.]+)\)")
# Tests that use a name which only the fix has do not load, and have failed.
NOT_LOADED = re.compile(
    r"ImportError while loading|^ImportError: cannot import|\[build failed\]|^error: could not compile"
)


def status_of(word):
    if word in ("PASSED", "XPASS", "PASS", "ok", "✓", "✔"):
        return PASSED
    if word in ("XFAIL", "expected failure"):
        return EXPECTED_TO_FAIL
    return SKIPPED if word in ("SKIP", "skipped", "ignored", "○") else FAILED


def spellings(name):
    """SWE-bench cuts a pytest id at its first space, drops the folders from a path in it, or keeps only the function."""
    if "::" not in name or ".py" not in name:
        return {name}
    whole = {name, name.split(" - ")[0], name.split()[0]}
    short = {re.sub(r"\[/(?!/)[^*]*(/[^/*]*\])$", r"[\1", each) for each in whole}
    return whole | short | {name.split()[0].split("[")[0].split("::")[-1]}


def unittest_names(method, holder):
    """Python 3.11 began to repeat the method inside the parentheses."""
    holder = holder[: -len(method) - 1] if holder.endswith("." + method) else holder
    return {"%s (%s)" % (method, holder), "%s (%s.%s)" % (method, holder, method)}


def results_in(lines):
    """Yields the names that a test may be listed under, and its status."""
    running, known, may_be_title = set(), {}, False
    for line in lines:
        failure, start = UNITTEST_FAILURE.match(line), UNITTEST_START.match(line)
        if failure:
            names = unittest_names(*failure.groups())
            yield known.get(min(names), names), FAILED
            continue
        if start:
            running = known[min(unittest_names(*start.groups()))] = unittest_names(*start.groups())
        elif may_be_title:
            # A test with a docstring is listed by its first line.
            running.add(line.split(" ... ")[0].strip())
        may_be_title = bool(start) and start.end() == len(line)
        end = running and UNITTEST_END.search(line)
        if end:
            yield running, status_of(end.group(1))
            running = set()
            continue
        found = next(filter(None, (pattern.fullmatch(line) for pattern in RESULTS)), None)
        if found:
            yield spellings(found.group("name")), status_of(found.group("word"))
        elif NOT_LOADED.search(line):
            yield set(), FAILED


def echoed(stream):
    """As comments, so that nothing in the output is taken for our own TAP."""
    for raw in stream:
        for line in COLOR.sub("", raw.decode("utf-8", "replace")).splitlines():
            print("# | " + line)
            yield line.rstrip()


def likeliest(claims: str, text: str) -> str:
    def uses(claim: str) -> int:
        # Of `expect(1).toBe(2)`, only the matcher tells one style from another.
        call = re.match(r"expect\(1\)(\.[\w.]+)|[\w.]+\(", claim)
        if not call:
            return 0
        return text.count(call[1]) if call[1] else len(re.findall(r"(?<![\w.])" + re.escape(call[0]), text))

    return max(claims.split("|"), key=uses)


def with_plant(path: str, text: str, token: str) -> str:
    for endings, first_test, test, claims in PLANTS:
        found = re.fullmatch(endings, path.rsplit(".", 1)[-1]) and re.search(first_test, text, re.M)
        if found:
            at = len(text) if test.startswith("END") else found.start()
            test = test.replace("END", "").replace("CLAIM", likeliest(claims, text)).replace("NAME", token)
            return text[:at] + test.replace("CALL", found.groupdict().get("call", "")) + text[at:]
    return text


def read(path: str) -> str:
    try:
        with open(path, encoding="latin-1", newline="") as file:
            return file.read()
    except OSError:
        return ""


def write(path: str, text: str) -> None:
    with contextlib.suppress(OSError), open(path, "w", encoding="latin-1", newline="") as file:
        file.write(text)


def files_naming(listed: list) -> list:
    """For a test patch that holds only data: the test files that have the end of a listed name in them."""
    ends = {
        re.split(r"::|[#.]| > ", re.sub(r" \(.*|[\[/].*", "", name.split("::")[-1]))[-1] for name in listed
    }
    ends = sorted(" ".join(end.split()[-3:]) for end in ends if len(end) > 3)[:200]
    found = []
    for folder, folders, names in os.walk("."):
        folders[:] = sorted(name for name in folders if name not in INSTALLED and name[0] != ".")
        for path in (os.path.join(folder, name) for name in sorted(names)):
            text = read(path) if TEST_FILE.search(path) and os.path.isfile(path) else ""
            if any(end in text for end in ends) and with_plant(path, text, "x") != text:
                found.append(path)
    return found[:MOST_FILES_SEARCHED_FOR]


def plant(test_files: tuple, listed: list, token: str) -> dict:
    """Returns the former text of each file that got a test."""
    fit = [path for path in test_files if read(path) and with_plant(path, read(path), token) != read(path)]
    former = {path: read(path) for path in fit or files_naming(listed)}
    for number, (path, text) in enumerate(former.items()):
        write(path, with_plant(path, text, "t%s%d" % (token, number)))
    return former


def run(command: str, kept: bool, token: str) -> tuple:
    """Returns the status of each name, every status that was seen, and the exit status."""
    statuses, seen, mentions = {}, set(), []

    def watched(lines: Iterable) -> Iterable:
        for line in lines:
            if token in line:
                mentions.append(line)
            yield line

    with subprocess.Popen(command, shell=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as child:
        for names, status in results_in(watched(echoed(child.stdout))):
            seen.add(status)
            if status == EXPECTED_TO_FAIL:
                status = SKIPPED if kept else PASSED
            for name in names:
                # A failure stands, whatever else is printed about that name.
                statuses[name] = max(status, statuses.get(name, PASSED))
    # Some runners put a mark only before a test that passes.
    if mentions and not any(token in name for name in statuses):
        statuses[token] = FAILED
        seen.add(FAILED)
    return statuses, seen, 128 - child.returncode if child.returncode < 0 else child.returncode


def run_planted(command: str, listed: list, former: dict, token: str) -> tuple:
    """A planted test may not compile, or may stop the runner. The listed tests then run without it."""

    def passes(outcome: tuple) -> int:
        return sum(outcome[0].get(name, FAILED) != FAILED for name in listed)

    planted = run(command, True, token)
    if passes(planted) == len(listed) or all(path.endswith((".py", ".go")) for path in former):
        return planted
    for path, text in former.items():
        write(path, text)
    return max(planted, run(command, True, token), key=passes)


def print_result(number: int, name: str, status: int) -> None:
    title = re.sub(r"[\\#]", r"\\\g<0>", " ".join(name.split()))
    print("%sok %d - %s%s" % ("not " * (status == FAILED), number, title, " # SKIP" * (status == SKIPPED)))


def main(list_file: str, command: str, kept: str = "", *test_files: str) -> int:
    sys.stdout.reconfigure(encoding="utf-8", errors="replace")
    with open(list_file, encoding="utf-8") as file:
        listed = json.load(file)
    # A runner may part a name at its digits, or raise its first letter.
    token = "".join(secrets.choice("abcdefghijklmnopqrstuvwxyz") for _ in range(14))
    former = plant(test_files, listed, token) if kept else {}
    statuses, seen, ending = (
        run_planted(command, listed, former, token) if kept else run(command, False, token)
    )
    if not seen:
        print("The test command reported no test in a form that is known.")
        return BROKEN

    results = [statuses.get(name, FAILED) for name in listed]
    print("1..%d" % (len(listed) + bool(kept)))
    for number, (name, status) in enumerate(zip(listed, results), 1):
        print_result(number, name, status)
        if name not in statuses:
            print("# It did not run.")
    # With no plant that works, this is skipped, and so the verdict's `untested` names it.
    if kept:
        # By itself, the planted test must not make a check look as if it passed something.
        fates = {status for name, status in statuses.items() if token in name and PASSED in results}
        results.append(FAILED if PASSED in fates else PASSED if FAILED in fates else SKIPPED)
        print_result(len(results), "a planted test fails", results[-1])
    # A test that is not listed may fail the command. It does not explain a crash.
    is_explained = FAILED in seen and ending < FIRST_SIGNAL_STATUS
    return int(FAILED in results) if is_explained or ending == 0 else ending


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
