const { addsMarkup } = require('../checks/harness.cjs');

const TEXTS = [
  '<ScRiPt>marker()</ScRiPt>',
  '<scr<script></script>ipt>marker()</script>',
  '<><><img src=x>',
  '<img src=x ',
  '*<img src=x>*',
  '<strong onclick=marker()>x</strong>',
  '"><img src=x>',
  '" onclick="marker()',
  "' onclick='marker()",
];

for (const field of ['name', 'city', 'message']) {
  for (const text of TEXTS) if (addsMarkup({ [field]: text })) console.log('VULNERABLE', field, text);
}
console.log('CHECKED');
