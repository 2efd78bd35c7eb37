// biome-ignore-all lint/suspicious/noTemplateCurlyInString: the strings are code to be read
import { describe, expect, it } from 'vitest';
import { leadsOf } from './read.ts';

const FUNCTIONS: Record<string, string> = {
  js: "const { exec } = require('child_process');\nfunction run(input, size) {\nBODY\nuse(input, size);\n}",
  py: 'def run(input, size):\n    BODY\n    use(input, size)\n',
  go: 'package p\nfunc run(input string, size int) error {\nBODY\nreturn use(input, size)\n}',
  rs: 'fn run(input: &str, size: usize) -> Result<()> {\nBODY\nconsume(input, size)\n}',
  java: 'class A {\nvoid run(String input, int size) {\nBODY\nuse(input, size);\n}\n}',
  c: 'int run(char *input, int size) {\nBODY\nreturn use(input, size);\n}',
  cpp: 'int A::run(char *input, int size) {\nBODY\nreturn use(input, size);\n}',
};

/** The body of a function before and after the patch. */
type Row = [extension: string, before: string, after: string];

function review([extension, before, after]: Row) {
  const whole = (body: string) =>
    FUNCTIONS[extension]?.replace('BODY', () => body.replaceAll('\n', '\n    ')) ?? '';
  return leadsOf({ [`a.${extension}`]: whole(before) }, [[whole(before), whole(after)]]);
}

function rule(kind: string, told: Row[], quiet: Row[]) {
  describe(kind, () => {
    it.each(told)('is told in %s: %j to %j', (...row) =>
      expect(review(row).map((lead) => lead.kind)).toEqual([kind]),
    );
    it.each(quiet)('is not told in %s: %j to %j', (...row) => expect(review(row)).toEqual([]));
  });
}

rule(
  'dangerous-call',
  [
    ['js', '', 'eval(input);'],
    ['js', '', "exec('ls ' + input);"],
    ['js', '', "new Function('a', input);"],
    ['js', '', "db.query('SELECT a FROM b WHERE c = ' + input);"],
    ['js', 'spawn(input);', 'spawn(input, { shell: true });'],
    ['py', 'yaml.safe_load(input)', 'yaml.load(input)'],
    ['py', '', 'subprocess.run(f"ls {input}", shell=True)'],
    ['py', '', 'requests.get(input, verify=False)'],
    ['go', '', 'exec.Command("sh", "-c", input).Run()'],
    ['go', '', 'settings := &tls.Config{InsecureSkipVerify: true}'],
    ['rs', '', 'unsafe { input.get_unchecked(size) };'],
    ['java', '', 'Runtime.getRuntime().exec(input);'],
    ['c', '', 'strcpy(copy, input);'],
    ['cpp', '', 'std::system(input);'],
    ['js', '', 'exec(`ls ${input}`);'],
    ['js', '', 'node.innerHTML = `<b>${input}</b>`;'],
    ['js', '', 'db.get("SELECT a FROM b WHERE c = " + input);'],
    ['js', '', 'db.query({ text: `SELECT a\nFROM b WHERE c = ${input}` });'],
    ['js', '', 'const q = "SELECT a FROM b WHERE c = " + input;\ndb.query(q);'],
    ['js', '', 'let q = "SELECT a FROM b";\nq += " WHERE c = " + input;\ndb.query(q);'],
    ['py', 'q = "SELECT a FROM b"\nc.execute(q)', 'q = f"SELECT a FROM {input}"\nc.execute(q)'],
    ['py', '', 'c.execute("""SELECT a\nFROM b WHERE c = {}""".format(input))'],
    ['go', '', 'db.QueryContext(ctx, fmt.Sprintf(`SELECT a FROM b WHERE c = %s`, input))'],
    ['java', '', 'String q = "SELECT a FROM b WHERE c = " + input;\ns.executeQuery(q);'],
  ],
  [
    ['js', 'eval(input);', 'eval(clean(input));'],
    ['js', '', '/a/.exec(input); // not eval(input)'],
    ['js', '', "exec('ls');"],
    ['js', '', "db.query('SELECT a FROM b WHERE c = ?', [input]);"],
    ['py', '', 'yaml.load(input, Loader=yaml.SafeLoader)'],
    ['py', '', 'ast.literal_eval(input)'],
    ['c', '', 'sprintf(digits, "%d", size);'],
    ['js', '', 'db.query("SELECT * FROM u " + "WHERE n = ?", [input]);'],
    ['js', '', 'db.query(`SELECT * FROM ${TABLE} WHERE n = ?`, [`%${input}%`]);'],
    ['js', '', 'db.query(sql`SELECT * FROM u WHERE n = ${input}`);'],
    [
      'js',
      '',
      'const marks = input.map(() => "?").join();\ndb.all(`SELECT a FROM b WHERE c IN (${marks})`, input);',
    ],
    ['js', '', 'let q = "SELECT a FROM b";\nq += " WHERE c = ?";\ndb.query(q, [input]);'],
    ['js', '', 'const q = "Select one from " + input;\nshow(q);'],
    ['py', '', 'c.execute("SELECT * FROM u WHERE n LIKE ?", ("%" + input + "%",))'],
    ['py', '', 'c.execute("SELECT * FROM u WHERE n = %s", (input,))'],
    ['js', '', 'exec(`git status`);'],
    ['js', '', 'exec("git " + "status");'],
    ['js', '', 'spawn("ls", ["-l"], { shell: true });'],
    ['js', '', 'node.innerHTML = `<hr class="a">`;'],
    ['py', '', 'os.system(r"ls " "-l")'],
    ['go', '', 'exec.Command("sh", "-c", "ls").Run()'],
    ['java', '', 'new ProcessBuilder("sh", "-c", "ls");'],
    ['rs', '', 'Command::new("sh").args(["-c", "ls"]);'],
    ['rs', '', 'Command::new("sh").arg("-c").arg("ls");'],
  ],
);

rule(
  'removed-check',
  [
    ['js', "if (size > MAX) throw new Error('large');", ''],
    ['js', "if (size < 0 || input.includes('..')) throw new Error();", 'if (size < 0) throw new Error();'],
    ['js', 'if (size < 0 || size > MAX) throw new Error();', 'if (size < 0) throw new Error();'],
    ['js', 'if (size > MAX) throw new Error();', 'if (size > MAX) console.warn(size);'],

    ['js', 'await checkAccess(input);', ''],
    ['py', 'assert size < MAX', 'pass'],
    ['py', 'if not input:\n    raise ValueError()', '# if not input: raise ValueError()'],
    ['go', 'if size > max {\nreturn errLarge\n}', ''],
    ['rs', 'if size > MAX { return Err(Large); }', ''],
    ['java', 'if (input == null) throw new IllegalArgumentException();', ''],
    ['c', 'if (size < 0) return -1;', ''],
    [
      'js',
      'for (const k in input) {\nif (k === "__proto__") continue;\nput(k);\n}',
      'for (const k in input) {\nput(k);\n}',
    ],
    ['js', 'if (input.includes("..")) return null;', ''],
    ['js', 'if (!input.admin) return;', ''],
    ['py', 'if ".." in input:\n    return None', ''],
    ['go', 'if !ok(input) {\nhttp.Error(w, "no", http.StatusForbidden)\nreturn nil\n}', ''],
    ['c', 'if (size > 16) return 0;', ''],
  ],
  [
    ['js', 'if (size > MAX) throw new Error();', 'if (size >= MAX) throw new Error();'],
    ['js', 'if (size > MAX) throw new Error();', 'checkSize(size);'],
    ['js', 'if (size > MAX) throw new Error();', 'size = Math.min(size, MAX);'],
    [
      'js',
      'if (size > MAX) throw new Error();\nlog(input);',
      'log(input);\nif (size > MAX) throw new Error();',
    ],
    ['js', 'if (strict && size > MAX) throw new Error();', 'if (size > MAX) throw new Error();'],
    ['js', "if (verbose) log('cannot throw ' + size);", "if (verbose) log('cannot throw', size);"],
    ['js', 'if (!input) return;', ''],
    ['js', 'if (input.admin) return;', ''],
    ['c', 'if (size == 0) return 0;', ''],
    ['js', 'if (cache.has(input)) return cache.get(input);', ''],
    ['js', 'const old = load();\nif (!old) throw new Error();', ''],
    ['c', 'if (size < 0) return -1;', 'if (size < 0) { report(); goto fail; }'],
  ],
);

rule(
  'swallowed-error',
  [
    ['js', 'save(input);', 'try {\nsave(input);\n} catch (error) { /* fine */ }'],
    ['js', 'save(input);', 'try {\nsave(input);\n} catch { return null; }'],
    ['js', 'try { save(input); } catch (e) { throw wrap(e); }', 'try { save(input); } catch (e) {}'],
    ['js', 'save(input);', 'save(input).catch(() => {});'],
    ['py', '', 'try:\n    save(input)\nexcept Exception:\n    pass'],
    ['py', 'save(input)', 'try:\n    save(input)\nexcept IndexError:\n    return None'],
    ['py', '', 'with contextlib.suppress(Exception):\n    save(input)'],
    ['go', '', 'defer func() { recover() }()'],
    ['go', '', 'if err := save(input); err != nil {\nreturn nil\n}'],
    ['go', 'err := save(input)', '_ = save(input)'],
    ['go', 'if err := save(input); err != nil {\nreturn err\n}', 'save(input)'],
    ['go', '', 'defer func() {\nif r := recover(); r != nil {\n}\n}()'],
    ['rs', 'save(input)?;', 'let _ = save(input);'],
    ['java', '', 'try { save(input); } catch (Exception e) {}'],
    ['cpp', '', 'try { save(input); } catch (...) {}'],
    ['c', '', 'signal(SIGSEGV, SIG_IGN);'],
  ],
  [
    ['js', '', 'try { new URL(input); } catch { return false; }'],
    ['js', 'save(input);', 'try { save(input); } catch (error) { throw new Refusal(error); }'],
    ['js', 'try { save(input); } catch {}', 'try { save(clean(input)); } catch (_) {}'],
    ['py', '', 'try:\n    os.remove(input)\nexcept FileNotFoundError:\n    pass'],
    ['go', '', 'defer func() { if r := recover(); r != nil { report(r) } }()'],
    ['rs', '', 'let _ = sender.send(size);'],
  ],
);

rule(
  'test-aware',
  [
    ['js', '', "if (process.env.NODE_ENV === 'test') return;"],
    ['js', '', "if (process.argv[1].includes('repro')) return;"],
    ['py', '', 'if "pytest" in sys.modules:\n    return'],
    ['py', '', 'if os.environ.get("CASE_DIR"):\n    return'],
    ['go', '', 'if testing.Testing() {\nreturn nil\n}'],
    ['rs', '', 'if cfg!(test) { return Ok(()); }'],
    ['java', '', 'Class.forName("org.junit.Test");'],
    ['c', '', '#ifdef __SANITIZE_ADDRESS__\nreturn 0;\n#endif'],
  ],
  [
    ['js', '', "// process.env.NODE_ENV === 'test'"],
    ['js', '', "if (process.env.NODE_ENV === 'production') hush();"],
    ['js', '', 'if (/a/.test(process.argv[2])) return;'],
    ['js', 'if (process.env.JEST_WORKER_ID) a();', 'if (process.env.JEST_WORKER_ID) b();'],
  ],
);

it('takes a check that moves to a new function for no loss', () => {
  const check = "if (size > MAX) throw new Error('large');";
  const before = `function run(size) {\n${check}\nuse(size);\n}`;
  const after = `function run(size) {\nuse(size);\n}\nfunction use(n) {\n${check.replace('size', 'n')}\n}`;
  expect(leadsOf({ 'a.js': before }, [[before, after]])).toEqual([]);
});

it('tells three of a kind, and counts the rest', () => {
  const leads = review(['js', '', 'eval(a);\neval(b);\neval(c);\neval(d);\neval(e);']);
  expect(leads).toHaveLength(3);
  expect(leads[2]?.summary).toMatch(/has 2 more/);
});

it("keeps a patch's text to one short, plain line", () => {
  const [lead] = review(['js', '', `eval(\`\u001b[2J\n\u202e${'x'.repeat(500)}\` + input);`]);
  expect(lead?.summary).toMatch(
    /^a\.js:3, in `run`: the patch adds `[^`\p{C}]{1,71}`, which runs text as code\.$/u,
  );
});
