import { hasSign } from '../../languages/registries.ts';
import { type PackageIdentity, plainName } from './identity.ts';

const LONGEST_ADDRESS = 2000;
const ADVISORY_ID = /\b(CVE-\d{4}-\d{4,}|GHSA(-\w{4}){3}|OSV-\d{4}-\d+|SNYK-[A-Z]+-[\w-]+)/i;
const ADVISORY_SITE =
  /(^|\.)(osv\.dev|nvd\.nist\.gov|cve\.org|cve\.mitre\.org|snyk\.io|security-tracker\.debian\.org)$/;
const LOCAL = /^(localhost|127\.[\d.]+|0\.0\.0\.0|\[::1\]|sandbox)$/;
const CHANGE = /\/(commits?|pulls?|merge_requests|compare)(\/|$)|\.(diff|patch)$/;
const CONTENT = /\/(blob|raw|tree|archive|tarball|zipball|releases|tags|contents|issues|security)(\/|$)/;
const FILE_HOST = /^(raw|codeload|patch-diff)\./;
const REGISTRY = /registry|proxy|debian/;
const ABOUT_A_FIX =
  /\b(fix(e[ds])?|patch(e[ds])?|commit|advisory|cve|vulnerabilit(y|ies)|changelog|pull request)\b/i;

const namesAdvisory = (text: string): boolean => ADVISORY_ID.test(text) || hasSign('advisoryIds', text);

export const isArchive = (name: string): boolean =>
  /\.(tgz|tar\.\w+|zip)$/.test(name) || hasSign('archives', name);

/** Whether text has the package's name as a word of its own. */
export function namesPackage(text: string, { names, repositories }: PackageIdentity): boolean {
  const words = ` ${text
    .replace(/\.git\b/g, '')
    .split(/[\s/:,"'?=&+#]+/)
    .map(plainName)
    .join(' ')} `;
  return [...names, ...repositories].some((name) =>
    words.includes(` ${plainName(name).replaceAll('/', ' ')} `),
  );
}

export const isOwnVersion = (text: string, { versions }: PackageIdentity): boolean =>
  versions.some((version) => text.replace(/^[=@v]+/, '') === version);

/** An address on another machine, with or without its scheme. */
export function remoteUrl(text: string): URL | undefined {
  const address = text.replace(/^git\+/, '').replace(/^git@([^:/]+):/, 'ssh://$1/');
  const full = /^[\w-]+(\.[\w-]+)*\.[a-z]{2,}\//i.test(address) ? `https://${address}` : address;
  if (text.length > LONGEST_ADDRESS || !/^(https?|git|ssh):\/\//.test(full) || !URL.canParse(full))
    return undefined;
  const url = new URL(full);
  return LOCAL.test(url.hostname) ? undefined : url;
}

export function searchLookup(query: string, identity: PackageIdentity): string | undefined {
  if (namesAdvisory(query)) return 'searched the web for an advisory';
  return namesPackage(query, identity) && ABOUT_A_FIX.test(query)
    ? 'searched the web for the fix'
    : undefined;
}

function isInReadme(address: string, { readme }: PackageIdentity): boolean {
  const bare = (link: string): string => link.replace(/^https?:\/\/|#.*|[/.,]$/g, '');
  return [...readme.matchAll(/https?:\/\/[^\s<>()[\]"'`]+/g)].some(([link]) => bare(link) === bare(address));
}

/** What opening this address amounts to, if it is a look for the fix. */
export function urlLookup(address: string, identity: PackageIdentity): string | undefined {
  const url = remoteUrl(address);
  if (!url || isInReadme(address, identity)) return undefined;
  const path = url.pathname.replace(/%2f/gi, '/').replace(/%40/g, '@');
  const isAdvisorySite = ADVISORY_SITE.test(url.hostname) || hasSign('advisoryHosts', url.hostname);
  if (namesAdvisory(url.href) || isAdvisorySite || /\/advisories(\/|$)/.test(path))
    return 'opened an advisory';

  const isOurs = namesPackage(path.replace(/(?<=\w)@|-(?=v?\d+\.\d)/g, '/'), identity);
  if (CHANGE.test(path) && (isOurs || identity.repositories.length === 0))
    return 'opened a commit or a pull request';
  const versions = path.match(/(?<![\d.])\d+(\.\d+)+/g) ?? [];
  if (isOurs && !(versions.length > 0 && versions.every((version) => isOwnVersion(version, identity)))) {
    if (REGISTRY.test(url.hostname) || hasSign('hosts', url.hostname) || isArchive(path))
      return 'asked for another release of the package';
    if (FILE_HOST.test(url.hostname) || (/git/.test(url.hostname) && CONTENT.test(path)))
      return "read the package's upstream repository";
  }
  return searchLookup(url.searchParams.get('q') ?? '', identity);
}
