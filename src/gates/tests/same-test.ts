/** A runner and its report may join a test's titles in different ways, and one may leave out the first few. */
const spaced = (name: string): string =>
  ` ${name
    .replace(/ #\d+$/, '')
    .replace(/::|\s[>›]\s|\s+/g, ' ')
    .trim()}`;

/** Whether a recorder's name for a test is one of these ids. */
export function isAmong(ids: string[]): (test: string | undefined) => boolean {
  const names = ids.map(spaced);
  // Some runners name each assertion, after the title of its test.
  const titles = ids.map((id) => spaced(id.replace(/ > (?!.* > ).*/, '')));
  return (test) => {
    const own = spaced(test ?? '');
    return (
      own !== ' ' &&
      ([...names, ...titles].some((name) => name.endsWith(own)) || names.some((name) => own.endsWith(name)))
    );
  };
}
