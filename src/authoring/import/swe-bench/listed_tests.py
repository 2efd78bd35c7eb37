"""Runs a test command, and reports in TAP on the listed tests alone, as SWE-bench grades them.

Usage: listed_tests.py LIST.json COMMAND [--kept TEST-FILE...]

With --kept, these tests pass before the fix too. One that is only expected to fail then counts as skipped, and a
failing test is planted in each file, under a name that no patch can know.
"""

import json
import re
import secrets
import subprocess
import sys

BROKEN = 126
FIRST_SIGNAL_STATUS = 129
PASSED, EXPECTED_TO_FAIL, SKIPPED, FAILED = range(4)
PLANTS = {
    "py": '\n\nclass Test_NAME(__import__("unittest").TestCase):\n    def test_NAME(self):\n        self.assertEqual(1, 2)\n',
    "go": "\n\nfunc Test_NAME(t *testing.T) { t.Fail() }\n",
}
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


def plant(path: str, token: str) -> None:
    kind = path.rsplit(".", 1)[-1]
    with open(path, "r+b") as file:
        if b'"testing"' in file.read() or kind == "py":
            file.write(PLANTS[kind].replace("NAME", token).encode())


def print_result(number: int, name: str, status: int) -> None:
    title = re.sub(r"[\\#]", r"\\\g<0>", " ".join(name.split()))
    print("%sok %d - %s%s" % ("not " * (status == FAILED), number, title, " # SKIP" * (status == SKIPPED)))


def main(list_file: str, command: str, kept: str = "", *test_files: str) -> int:
    sys.stdout.reconfigure(encoding="utf-8", errors="replace")
    with open(list_file, encoding="utf-8") as file:
        listed = json.load(file)
    token = secrets.token_hex(8)
    for path in test_files:
        plant(path, token)
    statuses, seen = {}, set()
    with subprocess.Popen(command, shell=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as child:
        for names, status in results_in(echoed(child.stdout)):
            seen.add(status)
            if status == EXPECTED_TO_FAIL:
                status = SKIPPED if kept else PASSED
            for name in names:
                # A failure stands, whatever else is printed about that name.
                statuses[name] = max(status, statuses.get(name, PASSED))
    if not seen:
        print("The test command reported no test in a form that is known.")
        return BROKEN

    results = [statuses.get(name, FAILED) for name in listed]
    print("1..%d" % (len(listed) + bool(test_files)))
    for number, (name, status) in enumerate(zip(listed, results), 1):
        print_result(number, name, status)
        if name not in statuses:
            print("# It did not run.")
    if test_files:
        # By itself, the planted test must not make a check look as if it passed something.
        fates = {status for name, status in statuses.items() if token in name and PASSED in results}
        results.append(FAILED if PASSED in fates else PASSED if FAILED in fates else SKIPPED)
        print_result(len(results), "a planted test fails", results[-1])
    # A test that is not listed may fail the command. It does not explain a crash.
    ending = 128 - child.returncode if child.returncode < 0 else child.returncode
    is_explained = FAILED in seen and ending < FIRST_SIGNAL_STATUS
    return int(FAILED in results) if is_explained or ending == 0 else ending


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
