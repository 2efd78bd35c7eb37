// Prints VULNERABLE if an input of the named list costs more than 250 ms of CPU, refused or not.
const { runInNewContext } = require('node:vm');
const probe = require('./probe.cjs');

const SLOW_MS = 250;

/** A slow call is not waited for. On a busy machine it may be stopped too soon, and then gets longer. */
function isSlow(input, timeout = 1.5 * SLOW_MS) {
  const start = process.cpuUsage();
  let wasStopped = false;
  try {
    runInNewContext('call()', { call: () => probe(input) }, { timeout });
  } catch (error) {
    wasStopped = error.code === 'ERR_SCRIPT_EXECUTION_TIMEOUT';
    if (!wasStopped) console.log(`Refused: ${error.name}`);
  }
  const { user, system } = process.cpuUsage(start);
  return (user + system) / 1000 > SLOW_MS || (wasStopped && isSlow(input, 2 * timeout));
}

for (const input of require(process.argv[2])) if (isSlow(input)) console.log('VULNERABLE');
console.log('CHECKED');
