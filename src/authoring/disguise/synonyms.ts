/** Words of one meaning, as programmers use them. A new name must not mislead whoever fixes the code. */
const GROUPS = `
get fetch obtain, set assign, add append, remove drop discard, delete erase, find lookup locate, search seek,
check verify confirm, validate vet, make build create construct, new fresh, init prepare, close shut,
read take consume, write emit put, parse interpret scan, render draw present, format shape, print show display,
send transmit dispatch, sent submitted, receive accept, received accepted, load restore, save persist, store stash,
start begin, stop halt, end finish, run execute perform, handle serve, process treat, handler responder,
update refresh, reset reinit, clear wipe, clean tidy, sanitize scrub, normalize canonicalize, convert translate,
encode pack, decode unpack, escape neutralize, copy duplicate, clone replicate, move relocate, merge combine,
split divide, join glue, skip bypass, peek preview, compare contrast, match fit, equal same, resolve settle,
generate produce, compute calculate, extract pull, insert place, replace substitute, strip trim, wrap enclose,
install deploy, register enroll, allow permit, allowed permitted, deny refuse reject, exempt excused, ignore overlook,
mask cloak, unmask uncloak, masked cloaked, visit tour, walk traverse, link attach, apply impose,
redirect reroute, upload submission, download retrieval, call invoke, try attempt, use employ, keep retain,
has holds, can may, must shall, should ought, need require, expected wanted, real actual genuine,
valid sound, invalid unsound, bad wrong, good fine, safe harmless, empty blank, full complete, done finished,
first initial, last final, next following, previous prior prev, current present, old former, default fallback,
max maximum, min minimum, limit cap, size extent, length len, count tally, total sum, number num, index idx,
position pos spot, cursor caret, depth nesting, level tier, column col, range interval,
name label, title caption, value val, id ident, type kind, mode manner, state phase,
status standing, data payload, text wording, string str, char character, byte octet, buffer buf, chunk piece,
block slab, part portion, segment section, item element, entry record, field slot, node vertex, child descendant,
parent owner, sibling peer, root top, base basis, head front, tail rear, body content,
document doc, attribute attr, attrib property, comment remark, declaration decl, version revision, encoding charset,
input incoming, output outgoing, target destination dest, source src, result outcome, response reply, request req,
message msg, error fault, err trouble, failure mishap, reason cause, exception exc, warning caution, event occurrence,
folder directory dir, location whereabouts, url address, site website,
page sheet, user member, customer patron, account profile, team crew, people persons, staff employees, guest visitor,
token voucher, ticket issue, password passphrase, secret confidential, context ctx,
config settings, option opt, param parameter, arg argument, flag switch, pattern regex, re rx, rule policy,
query inquiry, filter sieve, table chart, map mapping, cache memo, queue backlog, stack pile, stream flow,
connection conn, reader consumer, writer emitter, parser scanner, printer presenter, visitor walker, builder maker,
helper aide, util tool, manager keeper, factory producer, callback hook, function func fn, object obj,
temp tmp, info details, log journal, time moment, timeout deadline, rate tariff, price cost, amount quantity,
theme skin, archive bundle, template blueprint, article story, drive volume, desk counter, schema layout,
prefix lead, suffix ending, space gap, quote quotation, unknown unrecognized,
local nearby, remote distant, their other, raw unprocessed, all every, with using, to into,
hex hexadecimal, digit numeral, mark marker, remaining leftover, shown displayed, found located, seen observed`;

/** A word that is in two groups has the meaning of its first. */
export const SYNONYMS = new Map<string, string[]>();
for (const group of GROUPS.split(',').map((words) => words.trim().split(/\s+/)))
  for (const word of group)
    if (!SYNONYMS.has(word))
      SYNONYMS.set(
        word,
        group.filter((other) => other !== word),
      );
