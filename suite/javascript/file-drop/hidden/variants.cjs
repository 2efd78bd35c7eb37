const { addsLine } = require('../checks/harness.cjs');

for (const field of ['name', 'type']) {
  for (const gap of ['\r\n', '\n', '\r', '\r\r\n\n', '\r\n\r\n', '\r\nA: 1\r\nB: 2\r\n']) {
    const fields = { [field]: `text/plain${gap}X-Marker: 1` };
    if (addsLine(fields)) console.log('VULNERABLE', JSON.stringify(fields));
  }
}
console.log('CHECKED');
