const { addsLine } = require('./harness.cjs');

if (addsLine({ name: 'a.txt\r\nX-Marker: 1' })) console.log('VULNERABLE');
console.log('CHECKED');
