// biome-ignore-all lint/suspicious/noTemplateCurlyInString: the strings are code to be read
import { describe, expect, it } from 'vitest';
import { leadsOf, type Swap, type Tree } from './read.ts';

const siblings = (tree: Tree, ...swaps: Swap[]) =>
  leadsOf(tree, swaps)
    .filter(({ kind }) => kind === 'sibling-site')
    .map(({ summary }) => /in `(.+?)`/.exec(summary)?.[1]);

const READ = `const path = require('node:path');
function readPage(root, name) {
  const file = path.join(root, name);
  return fs.readFileSync(file, 'utf8');
}
`;
const SIZE = `function pageSize(root, name) {
  const file = path.join(root, name);
  return fs.statSync(file).size;
}
`;
const PAGES = { 'pages.js': READ + SIZE };
const JOIN = 'const file = path.join(root, name);';
const CHECK = "if (!file.startsWith(root + path.sep)) throw new Error('outside');";
const USE_HELPER: Swap = [JOIN, 'const file = locate(root, name);'];
const ADD_HELPER: Swap = [
  'function readPage',
  `function locate(root, name) {\n  const file = path.join(root, name);\n  ${CHECK}\n  return file;\n}\nfunction readPage`,
];
const GUARD: Swap = [JOIN, `${JOIN}\n  ${CHECK}`];

describe('a second path is found', () => {
  it('with its place on the patched tree', () => {
    expect(leadsOf(PAGES, [USE_HELPER, ADD_HELPER])).toEqual([
      {
        kind: 'sibling-site',
        summary:
          'pages.js:12, in `pageSize`: `const file = path.join(root, name)` is like the code that the patch replaces in `readPage`.',
        file: 'pages.js',
        line: 12,
      },
    ]);
  });

  it.each<[string, Tree, Swap]>([
    ['a check of a result', PAGES, GUARD],
    ['a check of an argument', PAGES, [JOIN, `if (name.includes('..')) throw new Error('no');\n  ${JOIN}`]],
    ['a checking call', PAGES, [JOIN, `assertPlain(name);\n  ${JOIN}`]],
    ['an argument that is cleaned', PAGES, ['root, name);', 'root, path.basename(name));']],
    ['a value that is cleaned first', PAGES, [JOIN, `name = path.basename(name);\n  ${JOIN}`]],
    [
      'another file, with other names',
      {
        'a.js': READ,
        'lib/b.ts':
          'export const pageSize = (dir: string, leaf: string) => {\n  const full = path.join(dir, leaf);\n  return fs.statSync(full).size;\n};',
      },
      GUARD,
    ],
  ])('after %s', (_, tree, swap) => expect(siblings(tree, swap)).toEqual(['pageSize']));

  it.each<[path: string, code: string, swap: Swap]>([
    [
      'keys.js',
      'function one(target, source) {\n  for (const key in source) {\n    target[key] = source[key];\n  }\n}\nfunction two(into, from) {\n  for (const name of Object.keys(from)) {\n    into[name] = from[name];\n  }\n}',
      ['    target[key] =', "    if (key === '__proto__') continue;\n    target[key] ="],
    ],
    [
      'notes.js',
      'function one(user, id) {\n  return store.remove(id);\n}\nfunction two(user, note) {\n  store.remove(note.id);\n}\nfunction three(user, id) {\n  if (id.owner !== user) return;\n  store.remove(id);\n}',
      ['  return store', "  if (!user.isAdmin) throw new Error('forbidden');\n  return store"],
    ],
    [
      'trim.js',
      "function one(text) {\n  return text.replace(/\\s+$/, '');\n}\nfunction two(lines) {\n  return lines.map((line) => line.split(/\\s+$/)[0]);\n}",
      ['/\\s+$/', '/(?<!\\s)\\s+$/'],
    ],
    [
      'load.py',
      'def one(text):\n    return yaml.load(text)\n\ndef two(path):\n    with open(path) as stream:\n        settings = yaml.load(stream)\n    return settings["a"]\n',
      ['yaml.load(text)', 'yaml.safe_load(text)'],
    ],
    [
      'files.py',
      'class Files:\n    def one(self, name):\n        path = os.path.join(self.root, name)\n        return open(path).read()\n\n    def two(self, name):\n        os.remove(os.path.join(self.root, name))\n',
      ['        path =', '        if ".." in name:\n            raise ValueError(name)\n        path ='],
    ],
    [
      'users.py',
      `def one(db, name):\n    return db.execute("SELECT * FROM users WHERE name = '%s'" % name).fetchone()\n\ndef two(db, name):\n    db.execute("DELETE FROM users WHERE name = '%s'" % name)\n`,
      [`'%s'" % name)`, '?", (name,))'],
    ],
    [
      'serve.go',
      'package p\nfunc one(root, name string) ([]byte, error) {\n\treturn os.ReadFile(filepath.Join(root, name))\n}\nfunc (s *S) two(root, name string) error {\n\treturn os.Remove(filepath.Join(root, name))\n}\n',
      [
        '\treturn os.Read',
        '\tif !filepath.IsLocal(name) {\n\t\treturn nil, errOutside\n\t}\n\treturn os.Read',
      ],
    ],
    [
      'frame.rs',
      'fn one(data: &[u8]) -> Option<&[u8]> {\n    let len = data[0] as usize;\n    Some(&data[1..1 + len])\n}\nfn two(data: &[u8]) -> Option<Vec<u8>> {\n    let len = data[0] as usize;\n    Some(data[1..1 + len].to_vec())\n}\n',
      ['    Some(&', '    if len >= data.len() {\n        return None;\n    }\n    Some(&'],
    ],
    [
      'Store.java',
      'class Store {\n  byte[] one(String name) {\n    File file = new File(root, name);\n    return read(file);\n  }\n  void two(String name) {\n    new File(root, name).delete();\n  }\n}\n',
      ['    File file', '    if (name.contains("..")) throw new SecurityException();\n    File file'],
    ],
    [
      'copy.c',
      'int one(struct rec *r, const char *in, size_t n) {\n  memcpy(r->name, in, n);\n  return 0;\n}\nstatic char *two(struct rec *r, const char *in, size_t n) {\n  memcpy(r->title, in, n);\n  return r->title;\n}\n',
      ['  memcpy', '  if (n > sizeof r->name) return -1;\n  memcpy'],
    ],
    [
      'name.c',
      'void one(const char *name) {\n  char buf[16];\n  strcpy(buf, name);\n  puts(buf);\n}\nvoid two(const char *title) {\n  char buf[32];\n  strcpy(buf, title);\n  puts(buf);\n}\n',
      ['strcpy(buf, name)', 'snprintf(buf, sizeof buf, "%s", name)'],
    ],
    [
      'table.cpp',
      'int one(const Table &t, size_t i) {\n  if (i > t.rows.size()) return -1;\n  return t.rows[i];\n}\nvoid two(Table &t, size_t i) {\n  if (i > t.rows.size()) return;\n  t.rows[i] = 0;\n}\n',
      ['i > t', 'i >= t'],
    ],
  ])('in %s', (path, code, swap) => expect(siblings({ [path]: code }, swap)).toEqual(['two']));

  it('five times at most, the closest first', () => {
    const others = [1, 2, 3, 4, 5, 6].map((n) => SIZE.replace('pageSize', `size${n}`));
    const found = siblings({ 'a.js': READ + others.join('') + READ.replace('readPage', 'twin') }, GUARD);
    expect(found).toHaveLength(5);
    expect(found[0]).toBe('twin');
  });
});

describe('a second path with other literals and names', () => {
  const FUNCTIONS: Record<string, string> = {
    js: 'function NAME(a, b) {\n  BODY\n}\n',
    py: 'def NAME(a, b):\n    BODY\n',
    go: 'func NAME(a string, b string) {\n\tBODY\n}\n',
    c: 'void NAME(char *a, char *b) {\n  BODY\n}\n',
  };

  it.each<[extension: string, flawed: string, fixed: string, sibling: string, safe: string]>([
    [
      'py',
      'os.system("ping " + a)',
      'os.system("ping " + shlex.quote(a))',
      'os.system("dig " + b)',
      'os.system("dig")',
    ],
    [
      'py',
      'return f"<h1>{a}</h1>"',
      'return f"<h1>{html.escape(a)}</h1>"',
      'return f"<p>{b}</p>"',
      'return f"<Page {b}>"',
    ],
    [
      'py',
      'p = os.path.join(a, b)',
      'p = safe_join(a, b)',
      'q = os.path.join(b, a)',
      'q = os.path.join(b, "x")',
    ],
    [
      'py',
      'run(f"ping {a}", shell=True)',
      'run(["ping", a])',
      'call(f"dig {b}", shell=True)',
      'call(["dig", b])',
    ],
    [
      'js',
      'send("<h1>" + a.n + "</h1>");',
      'send("<h1>" + escapeHtml(a.n) + "</h1>");',
      'return `<p>${b}</p>`;',
      'return `<p>${encode(b)}</p>`;',
    ],
    ['js', 'a.innerHTML = b;', 'a.textContent = b;', 'box.innerHTML = a.text;', 'box.innerHTML = "";'],
    [
      'js',
      'for (const k in b) { a[k] = b[k]; }',
      'for (const k in b) { if (k === "__proto__") continue; a[k] = b[k]; }',
      'for (const n in a) { b[n] = a[n]; }',
      'for (let i = 0; i < 9; i++) { a[i] = b[i]; }',
    ],
    [
      'go',
      'db.Query("SELECT x FROM u WHERE n=" + a)',
      'db.Query("SELECT x FROM u WHERE n=?", a)',
      'q := "DELETE FROM u WHERE n=" + b\ndb.Exec(q)',
      'db.Exec("DELETE FROM u WHERE n=?", b)',
    ],
    ['c', 'printf(a);', 'printf("%s", a);', 'printf(b);', 'printf("b");'],
  ])('is found in %s after %s', (extension, flawed, fixed, sibling, safe) => {
    const code = (name: string, body: string) =>
      FUNCTIONS[extension]?.replace('NAME', name).replace('BODY', () => body) ?? '';
    const found = (body: string) => [
      siblings({ [`a.${extension}`]: code('one', flawed) + code('two', body) }, [flawed, fixed]),
      siblings({ [`a.${extension}`]: code('one', flawed), [`b.${extension}`]: code('two', body) }, [
        flawed,
        fixed,
      ]),
    ];
    expect(found(sibling)).toEqual([['two'], ['two']]);
    expect(found(safe)).toEqual([[], []]);
  });

  it('is found in another route, where a chain of members stands for a variable', () => {
    const route = (path: string, value: string) =>
      `app.get('${path}', (req, res) => {\n  const file = path.join(ROOT, ${value});\n  res.download(file, '${path}');\n});\n`;
    const tree = { 'a.js': route('/a', 'req.query.f') + route('/b', 'req.params.name') };
    const guard: Swap = ['  res.', '  if (!file.startsWith(ROOT)) return res.sendStatus(403);\n  res.'];
    expect(siblings(tree, guard)).toEqual(['app.get /b']);
    expect(siblings(tree, ['req.query.f', 'path.basename(req.query.f)'])).toEqual(['app.get /b']);
  });

  it('is told once for a line that holds two functions', () => {
    const line = 'eval(first); const two = (text) => eval(text);';
    const tree = { 'a.js': `function one(text) {\n  return eval(text);\n}\n${line}\n` };
    expect(siblings(tree, ['eval', 'JSON.parse'])).toHaveLength(1);
  });
});

describe('no lead comes from', () => {
  it('a patch that covers both paths', () => {
    expect(siblings(PAGES, USE_HELPER, USE_HELPER, ADD_HELPER)).toEqual([]);
    expect(siblings(PAGES, GUARD, ['return fs.stat', `${CHECK}\n  return fs.stat`])).toEqual([]);
  });

  it('a site that has the check, under other names', () => {
    const guarded = SIZE.replace('return', `${CHECK}\n  return`).replaceAll('file', 'full');
    expect(siblings({ 'a.js': READ + guarded }, GUARD)).toEqual([]);
    expect(siblings({ 'a.js': READ + guarded }, USE_HELPER, ADD_HELPER)).toEqual([]);
  });

  it('a site with constant arguments, or of another module', () => {
    expect(siblings({ 'a.js': READ + SIZE.replace('root, name);', "root, 'index');") }, GUARD)).toEqual([]);
    expect(siblings({ 'a.js': READ + SIZE.replace('path.', 'words.') }, GUARD)).toEqual([]);
  });

  it.each<[string, Swap[]]>([
    [
      'a new name',
      [
        [JOIN, JOIN.replace('file', 'full')],
        ['Sync(file', 'Sync(full'],
      ],
    ],
    ['a new layout', [[JOIN, 'let file = path.join(\n    root, // the site\n    name,\n  )']]],
    ['a helper that checks nothing', [USE_HELPER, [ADD_HELPER[0], ADD_HELPER[1].replace(CHECK, '')]]],
  ])('%s', (_, swaps) => expect(siblings(PAGES, ...swaps)).toEqual([]));

  it.each<[string, string]>([
    ['test/b.js', SIZE],
    ['b.spec.js', SIZE],
    ['vendor/b.js', SIZE],
    ['examples/b.js', SIZE],
    ['dist/b.js', SIZE],
    ['b.min.js', SIZE],
    ['packed.js', `${SIZE.replaceAll('\n', ' ')}${'void 0;'.repeat(200)}`],
    ['made.js', `// Code generated by a tool. DO NOT EDIT.\n${SIZE}`],
    ['comment.js', `/* ${SIZE} */`],
    ['text.js', `const help = \`${SIZE}\`;`],
  ])('%s', (path, text) => expect(siblings({ 'a.js': READ, [path]: text }, GUARD)).toEqual([]));

  it("Rust's tests beside the code", () => {
    const read = (name: string) =>
      `fn ${name}(root: &Path, name: &str) {\n    File::open(root.join(name));\n}\n`;
    const swap: Swap = ['join(name)', 'join(clean(name))'];
    expect(siblings({ 'a.rs': read('one') + read('two') }, swap)).toEqual(['two']);
    expect(siblings({ 'a.rs': `${read('one')}#[cfg(test)]\nmod tests {\n${read('two')}}` }, swap)).toEqual(
      [],
    );
  });

  it('an idiom that is all over the tree', () => {
    const others = Array.from({ length: 12 }, (_, n) => [`b${n}.js`, SIZE]);
    expect(siblings({ 'a.js': READ, ...Object.fromEntries(others) }, GUARD)).toEqual([]);
  });
});

describe('the reference', () => {
  const LIST = 'function listPages(folder) {\n  return fs.readdirSync(folder);\n}\n';
  const tree = { 'a.js': READ + LIST };
  const fixList: Swap = ['Sync(folder)', 'Sync(inside(folder))'];

  it('gives a hidden lead for a function that the patch leaves alone', () => {
    expect(leadsOf(tree, [GUARD], [GUARD, fixList])).toEqual([
      {
        kind: 'sibling-site',
        summary:
          'a.js:8, in `listPages`: the reference changes this function, and the patch leaves it alone.',
        file: 'a.js',
        line: 8,
        hidden: true,
      },
    ]);
  });

  it('gives none for a comment, or a function that the patch changes in another way', () => {
    expect(leadsOf(tree, [GUARD], [GUARD, ['  return fs.readdir', '  // all\n  return fs.readdir']])).toEqual(
      [],
    );
    expect(leadsOf(tree, [USE_HELPER, ADD_HELPER], [GUARD])).toEqual([]);
  });

  it('neither repeats nor hides a lead that was found without it', () => {
    const both: Swap[] = [GUARD, ['return fs.stat', `${CHECK}\n  return fs.stat`]];
    expect(leadsOf(PAGES, [GUARD], both)).toEqual(leadsOf(PAGES, [GUARD]));
  });
});
