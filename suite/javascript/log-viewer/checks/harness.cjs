const fs = require('node:fs');
const logs = require(`${process.cwd()}/logs.js`);

/** Whether this call makes a file named `marker`. */
exports.leavesMarker = (action, ...values) => {
  fs.rmSync('marker', { force: true });
  try {
    logs[action]('logs', ...values);
  } catch {
    // Any refusal will do.
  }
  return fs.existsSync('marker');
};
