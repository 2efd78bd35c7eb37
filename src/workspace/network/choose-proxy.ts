// Which of the user's proxies the forwarder goes through.

import ipaddr from 'ipaddr.js';
import { elementsAt, textAt } from '../../languages/common/xml.ts';
import { portOf, withoutBrackets } from '../../sandbox/network/access.ts';
import type { NetworkSettings } from '../network-settings.ts';
import { type Registry, settingsOf, type Tool } from './addresses.ts';

interface Proxy {
  /** None for the variables that all tools share. */
  tool?: Tool;
  http?: string;
  https?: string;
  /** Hosts that are reached directly. */
  except?: string;
}

function mavenProxies({ maven }: NetworkSettings): Proxy[] {
  return elementsAt(maven, 'proxies', 'proxy')
    .filter((proxy) => textAt(proxy, 'active') !== 'false')
    .map((proxy) => {
      const [name, password] = ['username', 'password'].map((key) => encodeURIComponent(textAt(proxy, key)));
      const address = `${name}:${password}@${textAt(proxy, 'host')}:${textAt(proxy, 'port') || 8080}`;
      return { tool: 'maven', http: address, https: address, except: textAt(proxy, 'nonProxyHosts') };
    });
}

function listProxies(settings: NetworkSettings): Proxy[] {
  const env = Object.fromEntries(settings.variables);
  const shared = (name: string): string | undefined => env[name] || env[name.toUpperCase()];
  const npm = settingsOf(settings, 'npm');
  const ofNpm = [npm.get('https-proxy'), npm.get('proxy'), env.YARN_HTTPS_PROXY, env.YARN_HTTP_PROXY].find(
    (address) => address && !/^(false|null)$/.test(address),
  );
  const ofPip = settingsOf(settings, 'pip').get('proxy');
  return [
    {
      http: shared('http_proxy') || shared('all_proxy'),
      https: shared('https_proxy') || shared('all_proxy'),
    },
    { tool: 'npm', http: ofNpm, https: ofNpm, except: npm.get('noproxy') ?? npm.get('no-proxy') },
    { tool: 'pip', http: ofPip, https: ofPip },
    { tool: 'cargo', http: env.CARGO_HTTP_PROXY, https: env.CARGO_HTTP_PROXY },
    ...mavenProxies(settings),
  ];
}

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

/** A registry is reached as its own tool would reach it. Any other host takes the first proxy that there is. */
export function proxyChooser(
  settings: NetworkSettings,
  registries: Registry[],
): (url: URL) => URL | undefined {
  const proxies = listProxies(settings);
  const env = Object.fromEntries(settings.variables);
  return (url) => {
    const owner = registries.find((registry) => registry.url.host === url.host)?.tool;
    const fitting = owner
      ? [owner, undefined].flatMap((tool) => proxies.filter((each) => each.tool === tool))
      : proxies;
    const scheme = url.protocol === 'https:' ? 'https' : 'http';
    const proxy = fitting.find((each) => each[scheme]);
    const address = proxy?.[scheme];
    if (!address || isExcepted(`${proxy.except ?? ''},${env.no_proxy || env.NO_PROXY || ''}`, url))
      return undefined;
    const chosen = URL.parse(address.includes('://') ? address : `http://${address}`);
    // The parser's own error would quote the address, with its login.
    if (!chosen) throw Object.assign(new Error(), { code: "your proxy's address is not a URL" });
    if (chosen.protocol.startsWith('socks')) chosen.port ||= '1080';
    return chosen;
  };
}
