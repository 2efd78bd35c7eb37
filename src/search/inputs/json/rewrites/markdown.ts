// CommonMark has five ways to write a link (§6.3 to §6.5, §4.7), and a renderer has code of its own for each.
import type { Rewrite } from './rewrite.ts';

const LINK = /!?\[[^\]]*\]\((\S+)\)|<([a-z]+[:&][^\s>]+)>/i;
// `%u` is the destination, and `%s` the same with slashes after its scheme.
const FORMS = [
  '<%u>',
  '<%s>',
  '![a](%u)',
  '[a]\n\n[a]: %u',
  '[a](<%u>)',
  '[a](%u "t")',
  '[a][b]\n\n[b]: <%u>',
  '[![a](b)](%u)',
  '[a]( %u )',
  '![a]\n\n[a]: %u',
  '%s',
  '<a href="%u">a</a>',
];

export const markdown: Rewrite[] = [
  {
    name: 'another way to write the link',
    weight: 8,
    when: LINK,
    text: (text, { random }) =>
      text.replace(LINK, (_, inline?: string, automatic?: string) => {
        const url = inline ?? automatic ?? '';
        const withSlashes = url.replace(/(:|&colon;|&#58;?)\/*/, '$1//%0a');
        return random.favor(FORMS).replace(/%[us]/, (slot) => (slot === '%u' ? url : withSlashes));
      }),
  },
];
