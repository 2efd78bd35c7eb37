import { posix } from 'node:path';
import { type Meter, type MeterJob, type Stretch, standIn } from '../common/meter.ts';
import { linesOf } from '../common/reports/lines.ts';
import { shellWord } from '../common/shell.ts';

const BLOCK = /^(.+):(\d{1,9})\.\d+,(\d{1,9})\.\d+ \d+ [1-9]\d*$/;

/** Reads a cover profile: `file:line.column,line.column statements count` for each block. */
export function* readGoProfile(report: string): Iterable<Stretch> {
  for (const { text } of linesOf(report)) {
    const [, file, first, last] = BLOCK.exec(text.slice(0, 2000)) ?? [];
    if (file) yield { file, first: Number(first), last: Number(last) };
  }
}

/** A file's name in a profile: its module's path, and then its own within that module. */
function importPathOf(path: string, read: MeterJob['read']): string {
  for (let root = posix.dirname(path); ; root = posix.dirname(root)) {
    const module = /^\s*module\s+"?([^\s"]+)/m.exec(read(posix.join(root, 'go.mod')))?.[1];
    if (module) return posix.join(module, posix.relative(root, path));
    if (root === '.') return path;
  }
}

/** Go's own coverage, for `go test`, `go build`, `go install` and `go run`. */
export const goCover: Meter = {
  tool: 'go -cover',
  sources: /\.go$/,
  isCompiledIn: true,
  inquiry: `go help build 2>/dev/null | grep -q -e -coverpkg && command -v go || { echo 'that needs Go 1.20 or later'; exit 1; }`,
  instrument({ reports, files, read, answer }) {
    const names = new Map(files.map((path) => [importPathOf(path, read), path]));
    const packages = shellWord(`-coverpkg=${[...new Set([...names.keys()].map(posix.dirname))].join(',')}`);
    const addFlags = `case $1 in
  test) shift; set -- test ${packages} -coverprofile=${reports}/$$.go.profile "$@" ;;
  build|install|run) verb=$1; shift; set -- "$verb" ${packages},command-line-arguments"$(${shellWord(answer.trim())} list -e -f '{{if eq .Name "main"}},{{.ImportPath}}{{end}}' ./... 2>/dev/null | tr -d '\\n')" "$@" ;;
esac`;
    return {
      files: { 'bin/go': standIn(answer.trim(), addFlags) },
      env: () => ({ GOCOVERDIR: reports }),
      afterwards: `ls ${reports}/covcounters.* && go tool covdata textfmt -i=${reports} -o=${reports}/programs.go.profile`,
      names,
    };
  },
  extension: '.go.profile',
  read: readGoProfile,
};
