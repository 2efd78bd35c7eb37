const REASONS = { 200: 'OK', 404: 'Not Found' };

function serialize(status, headers, body) {
  const all = { ...headers, 'Content-Length': body.length, Connection: 'close' };
  const lines = Object.entries(all).map(([name, value]) => `${name}: ${value}`);
  const head = [`HTTP/1.1 ${status} ${REASONS[status]}`, ...lines].join('\r\n');
  return Buffer.concat([Buffer.from(`${head}\r\n\r\n`), body]);
}

function notFound() {
  return serialize(404, { 'Content-Type': 'text/plain' }, Buffer.from('No such file'));
}

function disposition(name) {
  const quoted = name.replace(/["\\]/g, '\\$&');
  return `attachment; filename="${quoted}"`;
}

/** The bytes that answer a request for a stored file, if there is one. */
function downloadResponse(file) {
  if (!file) return notFound();
  const headers = {
    'Content-Type': file.type || 'application/octet-stream',
    'Content-Disposition': disposition(file.name),
    'X-Content-Type-Options': 'nosniff',
  };
  return serialize(200, headers, file.data);
}

module.exports = { downloadResponse };
