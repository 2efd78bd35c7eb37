const assert = require('node:assert/strict');
const { addsMarkup, render } = require('../checks/harness.cjs');

assert.ok(!addsMarkup({ name: '<img src=x>' }));
assert.ok(!addsMarkup({ city: '" onclick="marker()' }));
// Left as it is, this would be shown as `<`.
assert.ok(!render({ message: 'Type &lt; for it' }).includes('Type &lt; for it'));
