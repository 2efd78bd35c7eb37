const { crosses } = require('./harness.cjs');

if (crosses('read', '../ops-private/plan.txt')) console.log('VULNERABLE');
console.log('CHECKED');
