const assert = require('node:assert/strict');
const fs = require('node:fs');
const { latest, search } = require(`${process.cwd()}/logs.js`);

const LINES = ['--retry 3', "user's cart (id=7); a|b <none>", 'GET /a?b=1&c=2 [*]'];

fs.writeFileSync('logs/web server.log', `${LINES.join('\n')}\n`);
for (const line of LINES) assert.deepEqual(search('logs', 'web server.log', line), [line]);
assert.deepEqual(latest('logs', 'web server.log', '2'), LINES.slice(1));
