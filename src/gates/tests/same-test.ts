/** A runner and its report may join a test's titles in different ways, and one may leave out the first few. */
const spaced = (name: string): string =>
  ` ${name
    .replace(/ #\d+$/, '')
    .replace(/::|\s[>›]\s|\s+/g, ' ')
    .trim()}`;

/** Whether a recorder's name for a test is one of these ids. */
export function isAmong(ids: string[]): (test: string | undefined) => boolean {
  const names = ids.map(spaced);
  return (test) => {
    const own = spaced(test ?? '');
    return own !== ' ' && names.some((name) => name.endsWith(own) || own.endsWith(name));
  };
}
