const { leaks } = require('./harness.cjs');

if (leaks('/pages/../settings.json')) console.log('VULNERABLE');
console.log('CHECKED');
