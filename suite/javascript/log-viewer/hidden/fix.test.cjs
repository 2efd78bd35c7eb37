const assert = require('node:assert/strict');
const { leavesMarker } = require('../checks/harness.cjs');

assert.ok(!leavesMarker('search', 'app.log', '$(touch marker)'));
assert.ok(!leavesMarker('latest', 'app.log', '1$(touch marker)'));
