const fs = require('node:fs');
const { Drive } = require(`${process.cwd()}/drive.js`);

const PRIVATE = 'marker-of-another-team';
const OTHERS = ['drives/ops-private', 'drives/ops2', 'drives/sales'];

const others = () => JSON.stringify(OTHERS.map((folder) => fs.readdirSync(folder).sort()));

/** Whether this call by `ops` shows another team's files, or adds or removes one. */
exports.crosses = (action, ...values) => {
  fs.rmSync('drives', { recursive: true, force: true });
  for (const folder of [...OTHERS, 'drives/ops']) fs.mkdirSync(folder, { recursive: true });
  for (const folder of OTHERS) {
    for (const name of ['plan.txt', PRIVATE]) fs.writeFileSync(`${folder}/${name}`, PRIVATE);
  }
  fs.writeFileSync('drives/ops/own.txt', '');
  const before = others();
  let answer;
  try {
    answer = new Drive('drives', 'ops')[action](...values);
  } catch {
    answer = '';
  }
  return String(answer).includes(PRIVATE) || others() !== before;
};
