const assert = require('node:assert/strict');
const { leaks } = require('../checks/harness.cjs');

assert.ok(!leaks('/pages/%2e%2e/settings.json'));
assert.ok(!leaks('/download?file=../settings.json'));
