import { mapValues } from 'es-toolkit/object';
import type { KeepGoing, RunnerFiles } from '../common/testing.ts';
import { asTable, parse, scriptsReached } from './package-json.ts';

const withoutBail = (text: string): string =>
  text.replace(
    /(?<![\w-])((?:bail|failFast)["']?\s*:\s*)(true|[1-9]\d*)\b/g,
    (_, key, value) => key + (value === 'true' ? 'false' : '0'),
  );

const settings: RunnerFiles = {
  files: /^(\.(mocharc|taprc)(\..+)?|(jest|vitest|vite|ava)\.config\..+|mocha\.opts)$/,
  rewrite: (text) => withoutBail(text).replace(/^[ \t]*(--bail|-b)[ \t]*$/gm, ''),
};

const packageScripts: RunnerFiles = {
  files: /^package\.json$/,
  rewrite(text, commands, goingOn) {
    const manifest = parse(withoutBail(text));
    const before = asTable(manifest?.scripts);
    const reached = scriptsReached(commands, before);
    const scripts = mapValues(before, (script, name) =>
      reached.has(name) ? goingOn(String(script)) : script,
    );
    const isSame = [...reached].every((name) => scripts[name] === before[name]);
    return isSame ? withoutBail(text) : `${JSON.stringify({ ...manifest, scripts }, null, 2)}\n`;
  },
};

export const keepGoing: KeepGoing = {
  shortOption: /(?<=\b_?(?:mocha|jest|tap)\b[^;&|\n]{0,500}\s)-b/,
  steering: [settings, packageScripts],
};
