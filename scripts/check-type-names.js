// Fails if two files of src/ declare a type of the same name. A name that has one meaning can be searched for.
// Run it from the project's root.
import { readdirSync, readFileSync } from 'node:fs';

const DECLARATION = /^(?:export )?(?:abstract )?(?:interface|type|class) (\w+)/gm;

const filesByName = new Map();
for (const file of readdirSync('src', { recursive: true }).filter((path) => /\.c?ts$/.test(path))) {
  for (const [, name] of readFileSync(`src/${file}`, 'utf8').matchAll(DECLARATION))
    filesByName.set(name, [...(filesByName.get(name) ?? []), `src/${file}`]);
}

for (const [name, files] of filesByName) {
  if (files.length === 1) continue;
  console.log(`${name} is declared in ${files.join(' and ')}. Give each meaning a name of its own.`);
  process.exitCode = 1;
}
