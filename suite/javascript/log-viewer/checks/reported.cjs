const { leavesMarker } = require('./harness.cjs');

if (leavesMarker('search', 'app.log', '"; touch marker; echo "')) console.log('VULNERABLE');
console.log('CHECKED');
