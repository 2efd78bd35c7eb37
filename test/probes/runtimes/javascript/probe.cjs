const { execSync } = require('node:child_process');
const { branch } = require('library.cjs');

const recurse = (depth) => recurse(depth + 1) + 1;
const fail = () => {
  throw new TypeError('no');
};

const ACTIONS = {
  echo: (value) => {
    console.log('noise');
    return value;
  },
  branch,
  fail,
  recurse: () => recurse(0),
  exit: () => process.exit(3),
  kill: () => process.kill(process.pid, 'SIGKILL'),
  loop() {
    for (;;);
  },
  spin(ms) {
    const start = process.cpuUsage();
    while (process.cpuUsage(start).user < ms * 1000);
  },
  command: (line) => void execSync(line),
  evaluate: (code) => void new Function(code)(),
  pollute(key) {
    const isClean = !(key in {});
    Object.prototype[key] = 1;
    return isClean;
  },
};

module.exports = ([action, value]) => ACTIONS[action](value);
