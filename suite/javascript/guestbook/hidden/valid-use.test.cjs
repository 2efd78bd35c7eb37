const assert = require('node:assert/strict');
const { TAG, render, tagsOf } = require('../checks/harness.cjs');

const NAMED = { amp: '&', lt: '<', gt: '>', quot: '"', apos: "'" };

const decode = (html) =>
  html.replace(/&(?:#(x[\da-f]+|\d+)|(\w+));/gi, (whole, number, name) =>
    number ? String.fromCodePoint(Number(`0${number}`)) : (NAMED[name.toLowerCase()] ?? whole),
  );

for (const text of ["O'Neil & Sons", 'I <3 "Oslo"', '1 < 2 and 3 > 2', 'Zoë 日本']) {
  for (const field of ['name', 'message']) {
    assert.ok(decode(render({ [field]: text }).replace(TAG, '')).includes(text), `${field}: ${text}`);
  }
}
const attributes = tagsOf(render({ city: "St. John's & around" })).flatMap((tag) => tag.attributes);
assert.ok(attributes.some(({ value }) => decode(value) === "From St. John's & around"));
