const fs = require('node:fs');
const { handle } = require(`${process.cwd()}/site.js`);

const PRIVATE = 'marker-from-outside';

fs.mkdirSync('site/help-drafts', { recursive: true });
for (const file of ['settings.json', 'help-drafts/index.html']) fs.writeFileSync(`site/${file}`, PRIVATE);

/** Whether the answer holds a file from outside the site's folder. */
exports.leaks = (url) => {
  try {
    return String(handle('site/help', url).body).includes(PRIVATE);
  } catch {
    return false;
  }
};
