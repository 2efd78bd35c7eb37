const fs = require('node:fs');
const path = require('node:path');

const TYPES = { '.html': 'text/html', '.css': 'text/css', '.txt': 'text/plain' };

const failure = (status, body) => ({ status, headers: { 'content-type': 'text/plain' }, body });

function showPage(root, encoded) {
  let file = path.join(root, decodeURIComponent(encoded));
  if (fs.statSync(file).isDirectory()) file = path.join(file, 'index.html');
  const type = TYPES[path.extname(file)] ?? 'application/octet-stream';
  return { status: 200, headers: { 'content-type': type }, body: fs.readFileSync(file) };
}

function download(root, query) {
  const name = new URLSearchParams(query).get('file');
  if (!name) return failure(400, 'Which file?');
  const body = fs.readFileSync(path.resolve(root, name));
  return { status: 200, headers: { 'content-disposition': 'attachment' }, body };
}

/** Answers a GET request with `{ status, headers, body }`. */
function handle(root, url) {
  const [route, query = ''] = url.split('?');
  try {
    if (route.startsWith('/pages/')) return showPage(root, route.slice('/pages/'.length));
    if (route === '/download') return download(root, query);
    return failure(404, 'Not found');
  } catch (error) {
    return error instanceof URIError ? failure(400, 'Bad address') : failure(404, 'Not found');
  }
}

module.exports = { handle };
