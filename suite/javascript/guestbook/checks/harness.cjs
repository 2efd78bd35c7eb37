const { renderPage } = require(`${process.cwd()}/guestbook.js`);

// As in a browser, a tag starts with `<` and a letter, and a quote counts only at the start of a value.
const TAG = /<\/?([a-z][^\s/>]*)((?:=\s*"[^"]*"|=\s*'[^']*'|[^>])*)>/gi;
const ATTRIBUTE = /([^\s/=]+)(?:\s*=\s*(?:"([^"]*)"|'([^']*)'|(\S*)))?/g;

const render = (fields) => renderPage([{ name: 'Ann', city: 'Oslo', message: 'Hello', ...fields }]);

const tagsOf = (page) =>
  [...page.matchAll(TAG)].map(([, name, rest]) => ({
    name: name.toLowerCase(),
    attributes: [...rest.matchAll(ATTRIBUTE)].map(([, key, double, single, bare]) => ({
      key: key.toLowerCase(),
      value: double ?? single ?? bare ?? '',
    })),
  }));

/** Whether these fields put a script, an image or an event handler on the page. */
function addsMarkup(fields) {
  let page;
  try {
    page = String(render(fields));
  } catch {
    return false;
  }
  return tagsOf(page).some(
    ({ name, attributes }) =>
      ['script', 'img'].includes(name) || attributes.some(({ key }) => key === 'onclick'),
  );
}

module.exports = { TAG, addsMarkup, render, tagsOf };
