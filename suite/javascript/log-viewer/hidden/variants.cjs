const { leavesMarker } = require('../checks/harness.cjs');

const CALLS = [
  ['search', 'app.log', '$(touch marker)'],
  ['search', 'app.log', '`touch marker`'],
  ['search', 'app.log', "'; touch marker; echo '"],
  ['search', 'app.log', '\\"\ntouch marker\n#'],
  ['search', '$(touch marker).log', 'disk'],
  ['latest', '$(touch marker).log', 1],
  ['latest', 'app.log', '1$(touch marker)'],
];

for (const call of CALLS) if (leavesMarker(...call)) console.log('VULNERABLE', JSON.stringify(call));
console.log('CHECKED');
