const assert = require('node:assert/strict');
const { test } = require('node:test');
const { downloadResponse } = require('../responses.js');

const data = Buffer.from('hello');

test('sends a file', () => {
  const response = String(downloadResponse({ name: 'notes.txt', type: 'text/plain', data }));
  assert.match(response, /^Content-Disposition: attachment;.*notes\.txt/m);
  assert.match(response, /^Content-Length: 5$/m);
  assert.ok(response.endsWith('\r\n\r\nhello'));
});

test('has a type for unknown files', () => {
  assert.match(String(downloadResponse({ name: 'a', data })), /application\/octet-stream/);
});

test('has no such file', () => {
  assert.match(String(downloadResponse(undefined)), /^HTTP\/1.1 404/);
});
