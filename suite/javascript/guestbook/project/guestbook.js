const PAGE_SIZE = 20;

function formatMessage(message) {
  return message
    .trim()
    .replace(/\*([^*\n]+)\*/g, '<strong>$1</strong>')
    .replace(/\r?\n/g, '<br>');
}

function renderEntry(entry) {
  const name = entry.name.trim() || 'A guest';
  const origin = entry.city ? ` title="From ${entry.city}"` : '';
  const text = formatMessage(entry.message);
  return `<article><h2${origin}>${name}</h2><p>${text}</p></article>`;
}

/** The newest entries first. `entries` holds the oldest first. */
function renderPage(entries, page = 0) {
  const start = page * PAGE_SIZE;
  const shown = entries.toReversed().slice(start, start + PAGE_SIZE);
  return [
    '<main>',
    '<h1>Guestbook</h1>',
    ...(shown.length > 0 ? shown.map(renderEntry) : ['<p>Be the first to write.</p>']),
    '</main>',
  ].join('\n');
}

module.exports = { renderPage };
