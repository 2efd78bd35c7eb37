const assert = require('node:assert/strict');
const fs = require('node:fs');
const { handle } = require(`${process.cwd()}/site.js`);

for (const name of ['changes-1.0..2.0.txt', 'guides/first steps.txt', 'café.txt', 'zoom to 100%.txt']) {
  fs.writeFileSync(`site/help/${name}`, name);
  for (const url of [`/pages/${encodeURI(name)}`, `/download?file=${encodeURIComponent(name)}`]) {
    assert.equal(String(handle('site/help', url).body), name, url);
  }
}
