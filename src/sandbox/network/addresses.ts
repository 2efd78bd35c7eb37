import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { networkInterfaces } from 'node:os';
import ipaddr from 'ipaddr.js';
import { withoutBrackets } from './access.ts';

type Address = ipaddr.IPv4 | ipaddr.IPv6;

const CLOSED_RANGES = ['unspecified', 'loopback', 'linkLocal', 'multicast', 'broadcast'];
// The metadata services that are not link-local: those of Alibaba Cloud and Azure, and AWS's and Google's over IPv6.
const METADATA = ['100.100.100.200/32', '168.63.129.16/32', 'fd00:ec2::/32', 'fd20:ce::254/128'];
// Each ends in an IPv4 address: mapped, translated, NAT64 and the old compatible form.
const CARRIERS = ['::ffff:0:0/96', '::ffff:0:0:0/96', '64:ff9b::/96', '::/96'];

const isIn = (address: Address, ranges: string[]): boolean =>
  ranges
    .map((range) => ipaddr.parseCIDR(range))
    .some((range) => range[0].kind() === address.kind() && address.match(range));

function plain(text: string): Address {
  const address = ipaddr.parse(text.replace(/%.*/, ''));
  return isIn(address, CARRIERS) ? ipaddr.fromByteArray(address.toByteArray().slice(-4)) : address;
}

/** Whether an address means this machine or its link wherever it is used. */
export function isClosedEverywhere(text: string): boolean {
  const address = plain(text);
  return CLOSED_RANGES.includes(address.range()) || isIn(address, METADATA);
}

export const isPrivate = (text: string): boolean =>
  ['private', 'uniqueLocal', 'carrierGradeNat'].includes(plain(text).range());

/** Connecting a datagram socket sends nothing. It only has the kernel choose the address to send from. */
async function sourceFor(address: Address): Promise<string[]> {
  const socket = createSocket(address.kind() === 'ipv6' ? 'udp6' : 'udp4');
  try {
    socket.connect(9, address.toString());
    await once(socket, 'connect');
    return [socket.address().address];
  } catch {
    return [];
  } finally {
    socket.close();
  }
}

/** Whether the forwarder refuses an address unless the user allows it. */
export async function isClosed(text: string): Promise<boolean> {
  if (isClosedEverywhere(text)) return true;
  const address = plain(text);
  const listed = Object.values(networkInterfaces()).flatMap((list = []) => list.map((each) => each.address));
  // That list lacks an interface with no carrier, such as an idle Docker bridge, whose address still answers.
  return [...listed, ...(await sourceFor(address))].some((own) => String(plain(own)) === String(address));
}

/** Whether a URL's host names loopback with no need of a look-up. */
export function isLoopbackName(hostname: string): boolean {
  const host = withoutBrackets(hostname);
  if (!ipaddr.isValid(host)) return /(^|\.)localhost\.?$/.test(host);
  return ['loopback', 'unspecified'].includes(plain(host).range());
}
