const assert = require('node:assert/strict');
const { test } = require('node:test');
const { latest, listLogs, search } = require('../logs.js');

const folder = `${__dirname}/../logs`;

test('lists the logs', () => {
  assert.deepEqual(listLogs(folder), ['app.log']);
});

test('finds a phrase', () => {
  assert.deepEqual(search(folder, 'app.log', 'is full'), ['disk is full']);
});

test('finds nothing', () => {
  assert.deepEqual(search(folder, 'app.log', 'panic'), []);
});

test('shows the last line', () => {
  assert.deepEqual(latest(folder, 'app.log', 1), ['stopped']);
});
