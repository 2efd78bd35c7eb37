const NUMBERED = 'CVE|PYSEC|RUSTSEC|OSV|GSD|HSEC|PSF|MAL|EEF-CVE|CURL-CVE';
// `go-2020-1234` and `dsa-2048` are ordinary names, so these count only in capitals.
const IN_CAPITALS = /^(GO|DSA|DLA|USN)-/i;

const ID = new RegExp(
  String.raw`(?<![a-z\d])(?:(?:${NUMBERED}|GO)-\d{4}-\d{1,12}|GHSA(?:-[a-z\d]{4}){3}|(?:DSA|DLA|USN)-\d{1,5}-\d{1,2})(?![a-z\d])`,
  'gi',
);

const isId = (text: string): boolean => !IN_CAPITALS.test(text) || text === text.toUpperCase();

/** The advisories that a text names, each once, and spelled as their databases spell them. */
export function advisoryIds(text: string): string[] {
  const spell = (id: string) => (/^GHSA/i.test(id) ? `GHSA${id.slice(4).toLowerCase()}` : id.toUpperCase());
  return [...new Set((text.match(ID) ?? []).filter(isId).map(spell))];
}

export const replaceAdvisoryIds = (text: string, replacement: string): string =>
  text.replace(ID, (id) => (isId(id) ? replacement : id));
