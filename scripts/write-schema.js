// Run after `npm run build`, whenever the case format changes.
import { writeFileSync } from 'node:fs';
import { jsonSchema } from '../dist/search/load-case.js';

const target = new URL('../schema/case.schema.json', import.meta.url);
writeFileSync(target, `${JSON.stringify(jsonSchema(), null, 2)}\n`);
