import { expect, test } from 'vitest';
import { diffView } from '../../src/report/html/diff.ts';
import { html, lines } from '../../src/report/html/html.ts';

test('a value is text in an element and in an attribute, and is escaped once', () => {
  const inner = html`<b title="${`"'`}">${['<i>', '&amp;', 0, false, null]}</b>`;
  expect(String(html`${inner}`)).toBe('<b title="&quot;&#39;">&lt;i&gt;&amp;amp;0</b>');
});

test('what cannot be seen is spelled out, and other scripts are left alone', () => {
  expect(String(html`${'\0\x1b\n\u202e\u200b\u{e0041}\ud800é修😀'}`)).toBe(
    '‹U+0000›‹U+001B›‹U+000A›‹U+202E›‹U+200B›‹U+E0041›‹U+D800›é修😀',
  );
  expect(String(lines('a\tb\r\n<'))).toBe('a\tb‹U+000D›\n&lt;');
});

test("a diff's changed lines are told from its headers", () => {
  const view = String(
    diffView('--- a/q\n+++ b/q\n@@ -1,2 +1,2 @@\n same\n--- note\n+++ i\n--- a/r\n+++ b/r\n'),
  );
  const kinds = [...view.matchAll(/<span class="(\w+)"/g)].map(([, kind]) => kind);
  expect(kinds).toEqual(['file', 'hunk', 'same', 'del', 'add', 'file']);
});
