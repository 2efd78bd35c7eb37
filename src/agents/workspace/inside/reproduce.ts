// Runs in the sandbox. It sends the tree out as an archive, and prints what the reproducer made of it.
import { spawn } from 'node:child_process';
import { request } from 'node:http';

const tar = spawn('tar', ['-cf', '-', ...process.argv.slice(2)], { stdio: ['ignore', 'pipe', 'ignore'] });
const sending = request(`${process.env.GATEWAY_URL}/patchassay/reproduce`, { method: 'POST' }, (response) => {
  process.exitCode = response.statusCode === 200 ? 0 : 1;
  response.pipe(process.stdout);
});
tar.stdout.pipe(sending);
