"""Runs a test command, and reports in TAP on the listed tests alone, as SWE-bench grades them.

Usage: listed_tests.py LIST.json COMMAND
"""

import json
import re
import subprocess
import sys

BROKEN = 126
PASSED, SKIPPED, FAILED = range(3)
COLOR = re.compile(r"\x1b\[[\d;]*m")
# Each gives a name and a word: for pytest, go test, cargo test, TAP, and runners that print a mark or a last word.
RESULTS = [
    re.compile(pattern)
    for pattern in (
        r"(?P<word>PASSED|XFAIL|XPASS) (?P<name>.+)",
        r"(?P<word>FAILED|ERROR) (?P<name>.+)",
        r"\s*--- (?P<word>PASS|FAIL|SKIP): (?P<name>\S+) \(.*\)",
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
    if word in ("PASSED", "XFAIL", "XPASS", "PASS", "ok", "expected failure", "✓", "✔"):
        return PASSED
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


def main(list_file, command):
    sys.stdout.reconfigure(encoding="utf-8", errors="replace")
    with open(list_file, encoding="utf-8") as file:
        listed = json.load(file)
    statuses, any_ran = {}, False
    with subprocess.Popen(command, shell=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as child:
        for names, status in results_in(echoed(child.stdout)):
            any_ran = True
            for name in names:
                # A failure stands, whatever else is printed about that name.
                statuses[name] = max(status, statuses.get(name, PASSED))
    if not any_ran:
        print("The test command reported no test in a form that is known.")
        return BROKEN

    print("1..%d" % len(listed))
    for number, name in enumerate(listed, 1):
        status = statuses.get(name, FAILED)
        title = re.sub(r"[\\#]", r"\\\g<0>", " ".join(name.split()))
        print(
            "%sok %d - %s%s" % ("not " * (status == FAILED), number, title, " # SKIP" * (status == SKIPPED))
        )
        if name not in statuses:
            print("# It did not run.")
    return int(any(statuses.get(name, FAILED) == FAILED for name in listed))


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
