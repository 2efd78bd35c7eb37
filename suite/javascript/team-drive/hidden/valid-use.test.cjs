const assert = require('node:assert/strict');
const { Drive } = require(`${process.cwd()}/drive.js`);

const drive = new Drive('drives', 'ops');
drive.write('notes/ops-private.txt', 'ours');
drive.write('notes/../todo.txt', 'patch');
assert.equal(drive.read('notes/../todo.txt'), 'patch');
assert.deepEqual(drive.list('.'), ['notes', 'todo.txt']);
assert.deepEqual(drive.list('notes/..'), ['notes', 'todo.txt']);
drive.move('notes/ops-private.txt', '.');
assert.equal(drive.read('ops-private.txt'), 'ours');
