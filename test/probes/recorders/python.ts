import type { RecorderRow } from '../../support/recording.ts';

const LIBRARY = `
def wrap(text):
    if text == "refused":  # CHANGED
        raise ValueError("No.")
    return f"<{text}>"

def outer(text):
    return wrap(text)

def unchanged(text):
    return text

def take(texts):
    return wrap(texts.pop())

async def later(text):
    return wrap(text)

class Base:
    def render(self):
        return wrap(self.text)

class Page(Base):
    def __init__(self, text=""):
        self.text = text

    @property
    def title(self):
        return self._title

    @title.setter
    def title(self, text):
        self._title = wrap(text)
`;

const HEAD = `
import asyncio
from library import Page, later, outer, take, unchanged
`;

const USES = `
for _ in range(2):
    assert outer("function") == "<function>"
assert unchanged("elsewhere")
other = Page()
other.title = "setter"
assert other.title == "<setter>"
assert asyncio.run(later("awaited")) == "<awaited>"
assert take(["emptied"]) == "<emptied>"
`;

const indented = (levels: number) => USES.replaceAll('\n', `\n${'    '.repeat(levels)}`);

const PYTEST = `${HEAD}
import pytest

@pytest.fixture
def page():
    return Page("constructor")

def test_all(page):${indented(1)}
    assert page.render() == "<constructor>"
    with pytest.raises(ValueError):
        outer("refused")
`;

const UNITTEST = `${HEAD}
import unittest

class Pages(unittest.TestCase):
    def setUp(self):
        self.page = Page("constructor")

    def test_all(self):${indented(2)}
        self.assertEqual(self.page.render(), "<constructor>")
        self.assertRaises(ValueError, outer, "refused")
`;

const SCRIPT = `${HEAD}${USES}
assert Page("constructor").render() == "<constructor>"
try:
    outer("refused")
except ValueError:
    pass
`;

export const PYTHON_ROWS: RecorderRow[] = [
  ['pytest', 'python3 -m pytest', PYTEST],
  ['unittest', 'python3 -m unittest', UNITTEST],
  ['no runner', 'python3 test_pages.py', SCRIPT],
].map(([runner, command, tests]) => ({
  language: 'python',
  runner,
  command,
  files: { 'library.py': LIBRARY, 'test_pages.py': tests },
}));
