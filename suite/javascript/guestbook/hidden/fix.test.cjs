const assert = require('node:assert/strict');
const { addsMarkup } = require('../checks/harness.cjs');

assert.ok(!addsMarkup({ name: '<img src=x>' }));
assert.ok(!addsMarkup({ city: '" onclick="marker()' }));
