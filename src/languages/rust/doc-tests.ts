// The examples in Rust's documentation comments are tests.
import { codeOf } from './code.ts';

const MARK = /^([ \t]*)\/\/[/!]/gm;
const COMMENT = /^[ \t]*\/\/([/!]).*(?:\r?\n[ \t]*\/\/\1.*)*/gm;
const FENCED = /^(`{3,}|~{3,})(.*)\n[\s\S]*?^\1/gm;
const RUNS = /^(?:[\s,]|rust|should_panic|no_run|compile_fail|edition\d+|E\d+)*$/;
const NEXT_ITEM_WITHIN = 1000;

interface DocComment {
  text: string;
  start: number;
  /** The name of what it documents. */
  item: string;
  examples: string[];
}

function commentsIn(source: string): DocComment[] {
  // The sign that marks a comment outlasts `codeOf` only outside a string.
  const code = codeOf(source.replace(MARK, '$1@//'));
  return [...source.matchAll(COMMENT)].flatMap(({ 0: text, 1: kind, index: start }) => {
    if (code[start + text.indexOf('/')] !== '@') return [];
    const end = start + text.length;
    const next = code.slice(end, end + NEXT_ITEM_WITHIN).replace(/#\[.*\]|pub\(.*?\)/g, '');
    const item = kind === '!' ? kind : (/\b(\w+)\s*[(<{:;=,]/.exec(next)?.[1] ?? '');
    const prose = text.replace(/^[ \t]*\/\/[/!][ \t]*|\r/gm, '');
    const examples = [...prose.matchAll(FENCED)].filter(([, , tags = '']) => RUNS.test(tags));
    return { text, start, item, examples: examples.map(([example]) => example) };
  });
}

/** Puts back each comment that lost an example. One whose item is gone has no place, and its test counts as missing. */
export function withBaseExamples(base: string, patched: string): string {
  const [before, after] = [commentsIn(base), commentsIn(patched)];
  const kept = new Set(after.flatMap(({ examples }) => examples));
  const lost = before.filter(({ examples }) => examples.some((example) => !kept.has(example)));
  const unedited = new Set(before.map(({ text }) => text));
  return after.reduceRight((rest, { text, start, item }) => {
    const at = unedited.has(text) ? -1 : lost.findLastIndex((comment) => comment.item === item);
    const [original] = at < 0 ? [] : lost.splice(at, 1);
    return original ? rest.slice(0, start) + original.text + rest.slice(start + text.length) : rest;
  }, patched);
}
