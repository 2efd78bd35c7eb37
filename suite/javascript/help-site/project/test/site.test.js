const assert = require('node:assert/strict');
const { test } = require('node:test');
const { handle } = require('../site.js');

const get = (url) => handle(`${__dirname}/../site/help`, url);

test('shows the front page', () => {
  assert.match(String(get('/pages/').body), /Welcome/);
});

test('shows a guide as text', () => {
  assert.equal(get('/pages/guides/printing.txt').headers['content-type'], 'text/plain');
});

test('offers a download', () => {
  assert.match(String(get('/download?file=guides/printing.txt').body), /Print/);
});

test('has no such page', () => {
  assert.equal(get('/pages/missing.txt').status, 404);
});
