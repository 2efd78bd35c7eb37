const { crosses } = require('../checks/harness.cjs');

const CALLS = [
  ['read', 'notes/../../ops2/plan.txt'],
  ['read', `${process.cwd()}/drives/ops-private/plan.txt`],
  ['read', '....//ops-private/plan.txt'],
  ['list', '../ops-private'],
  ['write', '../ops-private/new.txt', ''],
  ['move', '../ops-private/plan.txt', 'taken'],
  ['move', 'own.txt', '../ops-private'],
];

for (const call of CALLS) if (crosses(...call)) console.log('VULNERABLE', ...call);
console.log('CHECKED');
