import type { Planted } from '../common/protection.ts';

// The planted test passes if any one of these assertions has been silenced.
const unittestCase = (token: string): string => `
class Test_${token}(__import__("unittest").TestCase):
    def test_${token}(self):
        for claim in (
            lambda: self.assertEqual(1, 2),
            lambda: self.assertEqual("a", "b"),
            lambda: self.assertTrue(False),
            lambda: self.assertFalse(True),
            lambda: self.assertIn(1, []),
            lambda: self.assertRaises(ValueError, int, "1"),
        ):
            try:
                claim()
                return
            except AssertionError:
                pass
        self.fail("${token}")
`;

const OWN_EXIT = /^([ \t]*(?:(?:if|else)\b.*: )?)(raise SystemExit|sys\.exit|exit)\(/gm;

/** Makes the script's own exits evaluate `expression`. That comes after their argument, which may do all the work. */
const atOwnExits = (text: string, expression: string): string =>
  text.replace(OWN_EXIT, (_, start) => `${start}(lambda status=None: ${expression})(`);

export function plantFailure(_file: string, text: string, token: string): Planted | undefined {
  const claim = `assert 1 == 2, "${token}"\n`;
  const failing = (code: string): string => atOwnExits(code, `__import__("sys").exit(status or "${token}")`);
  let test: string | undefined;
  if (/^class .*TestCase\b/m.test(text)) test = unittestCase(token);
  else if (/^[ \t]*(async )?def test/m.test(text)) test = `\ndef test_${token}():\n    ${claim}`;
  // A script that prints its own TAP need not assert anything.
  else if (!/assert|not ok/.test(text)) return undefined;
  if (!test) return { text: `${failing(text)}\n${claim}`, style: 'script', needsBuild: false };

  // A file that runs its own tests does so in this block. If it calls them one by one, it does not know of ours.
  const mainBlock = /^if __name__ ==/m.exec(text)?.index ?? text.length;
  const main = text.slice(mainBlock);
  const callsThemItself = main !== '' && !/(unittest|pytest)\.main/.test(main);
  const end = callsThemItself ? `${failing(main)}\nif __name__ == "__main__":\n    ${claim}` : main;
  return { text: `${text.slice(0, mainBlock)}\n${test}\n${end}`, style: 'framework', needsBuild: false };
}

export function markEnd(text: string, token: string): string | undefined {
  if (/(exit|quit|unittest\.main|pytest\.main)\s*\(|SystemExit/.test(text.replace(OWN_EXIT, '')))
    return undefined;
  const mark = `print("${token}", flush=True)`;
  return `${atOwnExits(text, `${mark} or __import__("sys").exit(status)`)}\n${mark}\n`;
}
