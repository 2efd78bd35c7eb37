const assert = require('node:assert/strict');
const { respond } = require('../checks/harness.cjs');

const header = (fields, name) => new RegExp(`^${name}: (.*)`, 'im').exec(String(respond(fields)))[1];

// A name may be sent as it is or percent-encoded, as in `filename*`.
for (const name of ['Résumé (final).pdf', '報告.txt', "Ann's notes, v2.txt"]) {
  assert.ok(decodeURIComponent(header({ name }, 'Content-Disposition')).includes(name), name);
}
for (const type of ['text/plain; charset=utf-8', 'image/svg+xml', 'application/vnd.ms-excel']) {
  assert.equal(header({ type }, 'Content-Type').replace(/; */, '; '), type);
}
