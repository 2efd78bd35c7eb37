import { dirname } from 'node:path';
import {
  type CommandTest,
  type RegressionPlan,
  readableText,
  type TestDialect,
  type TestedProject,
} from '../../languages/common/regression.ts';

function word(text: string): string {
  const quoted = (plain: string): string => `'${plain.replaceAll("'", "'\\''")}'`;
  return readableText(Buffer.from(text)) === undefined
    ? `"$(echo ${Buffer.from(text).toString('base64')} | base64 -d)"`
    : quoted(text);
}

function embed([path, content]: [string, Buffer]): string[] {
  const [text, file] = [readableText(content), `"$CASE_DIR"/${word(path)}`];
  const writer =
    text === undefined ? `echo ${content.toString('base64')} | base64 -d` : `printf %s ${word(text)}`;
  return [`mkdir -p "$CASE_DIR"/${word(dirname(path))}`, `${writer} > ${file}`, `chmod +x ${file}`];
}

function testOf(
  { title, run, safeExits, reached, forbidden }: CommandTest,
  index: number,
  seconds: number,
): string[] {
  const conditions = [
    safeExits.length > 100
      ? `[ "$status" -lt 124 ]`
      : `case $status in ${safeExits.join('|') || 'none'}) true ;; *) false ;; esac`,
    ...(forbidden ? [`! printed ${word(forbidden)}`] : []),
    ...(reached ? [`printed ${word(reached)}`] : []),
  ];
  return [
    '',
    `output=$(timeout ${seconds} sh -c ${word(run)} 2>&1)`,
    'status=$?',
    conditions.join(' && '),
    `report $? ${word(`${index + 1} - ${title.replace(/[#\n]/g, ' ')}`)}`,
  ];
}

/** A script that prints TAP and fails by its exit status, for make or CTest. It cannot call a probe. */
function asShell({ notes, tests, files, env, timeoutMs }: RegressionPlan): string {
  return [
    '#!/bin/sh',
    ...notes.map((note) => `# ${note}`),
    ...Object.entries(env).map(([name, value]) => `export ${word(`${name}=${value}`)}`),
    'CASE_DIR=$(mktemp -d) || exit 1',
    'export CASE_DIR',
    `trap 'rm -rf "$CASE_DIR"' EXIT`,
    ...[...files].flatMap(embed),
    '',
    'failed=0',
    'printed() { case $output in *"$1"*) true ;; *) false ;; esac; }',
    'report() {',
    `  if [ "$1" = 0 ]; then printf 'ok %s\\n' "$2"; return; fi`,
    `  printf 'not ok %s\\n' "$2"`,
    `  printf 'AssertionError: the status was %s\\n%s\\n' "$status" "$output" | sed 's/^/# /'`,
    '  failed=1',
    '}',
    `echo 1..${tests.length}`,
    ...(tests as CommandTest[]).flatMap((test, index) => testOf(test, index, Math.ceil(timeoutMs / 1000))),
    '',
    'exit $failed\n',
  ].join('\n');
}

export const shellDialect = ({ id, testFolder = 'tests' }: TestedProject): TestDialect => ({
  name: `${testFolder}/${id}-regression.sh`,
  write: asShell,
  bare: { file: 'test.sh', program: 'sh', write: asShell },
});
