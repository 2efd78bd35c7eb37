const assert = require('node:assert/strict');
const { addsLine } = require('../checks/harness.cjs');

assert.ok(!addsLine({ name: 'a.txt\nX-Marker: 1' }));
assert.ok(!addsLine({ type: 'text/plain\r\nX-Marker: 1' }));
