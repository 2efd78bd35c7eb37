// Which of the user's proxies the forwarder goes through.

import ipaddr from 'ipaddr.js';
import type { ProxySetting } from '../../languages/common/client-settings.ts';
import { portOf, withoutBrackets } from '../../sandbox/network/access.ts';
import type { ConfiguredRegistry } from './read-access.ts';
import type { NetworkSettings } from './settings.ts';

/** Reads a list as `NO_PROXY` has it: domains, with or without a port, addresses, ranges and Maven's wildcards. */
export function isExcepted(list: string, url: URL): boolean {
  const host = withoutBrackets(url.hostname);
  const entries = list.toLowerCase().match(/[^\s,|]+/g) ?? [];
  return entries.some((entry) => {
    if (ipaddr.isValidCIDR(entry) && ipaddr.isValid(host)) {
      const [address, range] = [ipaddr.parse(host), ipaddr.parseCIDR(entry)];
      return address.kind() === range[0].kind() && address.match(range);
    }
    if (entry.endsWith('*')) return host.startsWith(entry.slice(0, -1));
    const domain = `.${entry.replace(/^\*?\.?/, '')}`;
    return [host, url.hostname, `${url.hostname}:${portOf(url)}`].some((name) => `.${name}`.endsWith(domain));
  });
}

/** A registry is reached as its own client would reach it. Any other host takes the first proxy that there is. */
export function proxyChooser(
  settings: NetworkSettings,
  registries: ConfiguredRegistry[],
): (url: URL) => URL | undefined {
  const env = Object.fromEntries(settings[0].variables);
  const variable = (name: string): string | undefined => env[name] || env[name.toUpperCase()];
  const shared: ProxySetting = {
    http: variable('http_proxy') || variable('all_proxy'),
    https: variable('https_proxy') || variable('all_proxy'),
  };
  return (url) => {
    const owner = registries.find((registry) => registry.url.host === url.host)?.client;
    const fitting = owner
      ? [...(owner.proxies?.() ?? []), shared]
      : [shared, ...settings.flatMap(({ proxies }) => proxies?.() ?? [])];
    const scheme = url.protocol === 'https:' ? 'https' : 'http';
    const proxy = fitting.find((each) => each[scheme]);
    const address = proxy?.[scheme];
    if (!address || isExcepted(`${proxy.except ?? ''},${variable('no_proxy') ?? ''}`, url)) return undefined;
    const chosen = URL.parse(address.includes('://') ? address : `http://${address}`);
    // The parser's own error would quote the address, with its login.
    if (!chosen) throw Object.assign(new Error(), { code: "your proxy's address is not a URL" });
    if (chosen.protocol.startsWith('socks')) chosen.port ||= '1080';
    return chosen;
  };
}
