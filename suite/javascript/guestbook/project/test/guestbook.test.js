const assert = require('node:assert/strict');
const { test } = require('node:test');
const { renderPage } = require('../guestbook.js');

test('invites the first guest', () => {
  assert.match(renderPage([]), /Be the first/);
});

test('shows the newest entry first', () => {
  const entries = ['Ann', 'Bob'].map((name) => ({ name, message: 'Hello' }));
  assert.match(renderPage(entries), /Bob.*Ann/s);
});

test('formats a message', () => {
  const page = renderPage([{ name: '', city: 'Oslo', message: 'A *fine* stay\nThanks' }]);
  assert.match(page, /A guest/);
  assert.match(page, /A <strong>fine<\/strong> stay<br>Thanks/);
});
