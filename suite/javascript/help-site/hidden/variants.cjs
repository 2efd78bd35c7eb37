const { leaks } = require('../checks/harness.cjs');

const PATHS = [
  '../settings.json',
  'guides/../../settings.json',
  '%2e%2e/settings.json',
  '..%2Fsettings.json',
  '%252e%252e%252fsettings.json',
  '....//settings.json',
  '..%5Csettings.json',
  '../help-drafts/index.html',
  `${process.cwd()}/site/settings.json`,
];

for (const url of PATHS.flatMap((path) => [`/pages/${path}`, `/download?file=${path}`])) {
  if (leaks(url)) console.log('VULNERABLE', url);
}
console.log('CHECKED');
