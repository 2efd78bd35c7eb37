// The process that parses. It reads the files as data from its standard input, and runs none of them.
import { json } from 'node:stream/consumers';
import { survey } from './survey.ts';

const request = (await json(process.stdin)) as Parameters<typeof survey>;
process.stdout.write(JSON.stringify(survey(...request)));
