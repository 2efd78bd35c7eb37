const assert = require('node:assert/strict');
const fs = require('node:fs');
const { tmpdir } = require('node:os');
const { after, test } = require('node:test');
const { Drive } = require('../drive.js');

const root = fs.mkdtempSync(`${tmpdir()}/drives-`);
after(() => fs.rmSync(root, { recursive: true }));
const drive = new Drive(root, 'ops');

test('reads what it wrote', () => {
  drive.write('notes/monday.txt', 'restart');
  assert.equal(drive.read('notes/monday.txt'), 'restart');
});

test('moves a file', () => {
  drive.write('old.txt', '');
  drive.move('old.txt', 'archive');
  assert.deepEqual(drive.list('archive'), ['old.txt']);
});

test('keeps teams apart', () => {
  new Drive(root, 'sales').write('plan.txt', 'sell');
  assert.throws(() => drive.read('../sales/plan.txt'));
});
