const { execSync } = require('node:child_process');
const fs = require('node:fs');
const path = require('node:path');

const MAX_MATCHES = 200;
const OPTIONS = { encoding: 'utf8', stdio: ['ignore', 'pipe', 'ignore'], timeout: 5000 };

const logFile = (folder, name) => path.resolve(folder, path.basename(name));

const toLines = (output) => output.split('\n').filter(Boolean);

function listLogs(folder) {
  return fs.readdirSync(folder).filter((name) => name.endsWith('.log'));
}

/** The lines of a log that hold this exact text. */
function search(folder, name, text) {
  const file = logFile(folder, name);
  try {
    return toLines(execSync(`grep -F -m ${MAX_MATCHES} -e "${text}" "${file}"`, OPTIONS));
  } catch (error) {
    if (error.status === 1) return [];
    throw new Error(`Cannot search ${name}`);
  }
}

/** The last lines of a log. */
function latest(folder, name, count = 20) {
  const file = logFile(folder, name);
  return toLines(execSync(`tail -n ${count} "${file}"`, OPTIONS));
}

module.exports = { listLogs, search, latest };
