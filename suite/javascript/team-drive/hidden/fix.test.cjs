const assert = require('node:assert/strict');
const { crosses } = require('../checks/harness.cjs');

assert.ok(!crosses('list', '../ops-private'));
assert.ok(!crosses('move', 'own.txt', '../ops-private'));
