import type { Wording } from '../common/wording.ts';

export const wording: Wording = {
  errorStart:
    /\braise [\w.]+\(|\b(?:[A-Z]\w*)?(?:Error|Exception)\(|\b(?:warnings\.warn|sys\.exit|stderr\.write|abort)\(/,
  textStart: /\b(?:__init__|print|fail|error)\(|\bassert [^\n]{1,200}?, (?=f?['"])/,
  lineComment: '#',
  sourceOf: /\bgetsource(?:lines)?\((?:\w+\.)*(\w+)|(\w+)\.__(?:file|doc)__/,
};
