const { addsMarkup } = require('./harness.cjs');

if (addsMarkup({ message: '<script>marker()</script>' })) console.log('VULNERABLE');
console.log('CHECKED');
