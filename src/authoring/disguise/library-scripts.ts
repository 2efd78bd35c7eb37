// Each script prints the text of a language's library and of the installed dependencies. It runs in the sandbox,
// after `setup`, and `$1` lists what the project's code imports from outside.

import { shellWord } from '../../languages/common/shell.ts';
import type { DisguisedLanguage } from './nodes.ts';

const NODE = String.raw`
const seen = new Set();
const names = new Set();
function visit(value, depth) {
  if (Object(value) !== value || seen.has(value) || depth > 5) return;
  seen.add(value);
  for (const name of Object.getOwnPropertyNames(value)) {
    names.add(name);
    try { visit(value[name], depth + 1); } catch {}
  }
  visit(Object.getPrototypeOf(value), depth);
}
process.on('unhandledRejection', () => {});
for (const [name, text] of Object.entries(process.binding('natives')))
  if (!name.startsWith('internal/deps/')) console.log(String(text).replace(/\/\*[^]*?\*\/|\/\/.*/g, ''));
for (const name of Object.getOwnPropertyNames(globalThis)) {
  names.add(name);
  if (/^[A-Z]/.test(name)) visit(globalThis[name], 0);
}
console.log([...names].join(' '));
`;

const PYTHON = String.raw`
import builtins, importlib.util, keyword, os, re, sys, sysconfig
sys.path = [path for path in sys.path if path not in ('', '.', os.getcwd())]
SKIPPED = {'test', 'tests', 'site-packages', 'dist-packages', '_vendor', 'idlelib', 'turtledemo', 'pydoc_data', 'lib2to3'}
def show(path):
    if path.endswith(('.py', '.pyi')):
        with open(path, 'rb') as file:
            sys.stdout.buffer.write(re.sub(rb'""".*?"""|#[^\n]*', b' ', file.read(), flags=re.S))
roots = [sysconfig.get_path('stdlib')]
for name in open(sys.argv[1]).read().split():
    try:
        spec = importlib.util.find_spec(name)
        if not (spec.origin or '').startswith(roots[0]) or '-packages' in spec.origin:
            roots += spec.submodule_search_locations or [spec.origin]
    except Exception:
        pass
for root in roots:
    show(root)
    for folder, folders, files in os.walk(root):
        folders[:] = set(folders) - SKIPPED
        for name in files:
            show(os.path.join(folder, name))
print('', *keyword.kwlist)
for module in map(__import__, sys.builtin_module_names):
    for name, value in vars(module).items():
        print(name, *(dir(value) if isinstance(value, type) else []))
`;

const C_HEADERS = 'assert ctype errno limits math signal stdbool stdint stdio stdlib string time unistd';

const catFiles = (folders: string, test: string): string => `find ${folders} -type f ${test} -exec cat {} +`;

/** `$OWN` is the project's name as a package. A copy of it among the dependencies is no other code. */
const NOT_OWN = '! -path "*/$OWN/*"';

export const LIBRARY_SCRIPTS: Record<DisguisedLanguage, string> = {
  javascript: `node -e ${shellWord(NODE)} || exit
    ${catFiles('"$TREE"', `-path '*/node_modules/*' \\( -name '*.js' -o -name '*.[cm]js' -o -name '*.ts' \\) ${NOT_OWN}`)}`,
  python: `python=python3
    for own in .venv/bin/python venv/bin/python "$HOME"/.venv/bin/python "$HOME"/venv/bin/python; do
      [ -x "$own" ] && python=$own
    done
    "$python" -c ${shellWord(PYTHON)} "$1"`,
  go: `root=$(go env GOROOT) || exit
    echo break case chan const continue default defer else fallthrough for func go goto if import interface map
    echo package range return select struct switch type var
    cat "$root"/api/go1*.txt || ${catFiles('"$root/src/"', "-name '*.go'")}
    grep -v '^//' "$root/src/builtin/builtin.go"
    ${catFiles('"$(go env GOMODCACHE)"', "-name '*.go'")}`,
  // The library's source is seldom installed, but its compiled form holds every name.
  rust: `folder=$(rustc --print target-libdir) || exit
    cat "$folder"/libcore-* "$folder"/liballoc-* "$folder"/libstd-*.r*
    crates=\${CARGO_HOME:-$HOME/.cargo}
    ${catFiles('"$crates"', "-name '*.rs'")}
    find "$crates" -name '*.crate' -exec gzip -dc {} +`,
  java: `java=$(readlink -f "$(command -v java)") && cat "\${java%/bin/java}/lib/modules" || exit
    find "$HOME" "$TREE" -name '*.jar' -exec unzip -p {} '*.class' \\;`,
  c: `for header in $(printf '%s.h ' ${C_HEADERS}) $(cat "$1"); do
      echo "#if __has_include(<$header>)"; echo "#include <$header>"; echo '#endif'
    done > "$HOME/headers"
    c++ -x c++ -E -P -dD "$HOME/headers"; cc -x c -D_GNU_SOURCE -E -P -dD "$HOME/headers"`,
};
