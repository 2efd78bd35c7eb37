import type { Language } from './parse.ts';

export interface Danger {
  /** Matched against all that comes before the arguments. */
  callee: RegExp;
  does: string;
  /** The arguments, as tokens with spaces between them, must match the one and not the other. */
  given?: RegExp;
  unless?: RegExp;
  /** The file must match, where the name alone is too common. */
  inFile?: RegExp;
  /** Text that a file with this danger has, where no one function's name tells of it. */
  sign?: RegExp;
}

const CODE = 'runs text as code';
const SHELL = 'runs a shell command';
const OBJECTS = 'builds any object that its input names';
const TRUST = 'turns off the check of certificates';
const TEMPORARY = 'names a temporary file that another user can make first';
const HASH = 'uses a broken hash';

/** A first argument that is one literal, which no input can reach. */
const CONSTANT = /^"(?:[^"\\]|\\.)*"( ,|$)/;
/** A shell, and a command that is not one literal. */
const SHELL_ARGUMENTS = /("(\/bin\/)?(ba)?sh" , "-c"|"cmd(\.exe)?" , "\/c")(?! , "[^"]*"( ,|$))/i;

export const SQL = /\b(select\s[\s\S]{0,2000}?\sfrom|insert\s+into|update\s.{0,200}?\sset|delete\s+from)\b/i;

export const QUERY = {
  does: 'builds a query from text',
  sign: /["'`]\s{0,40}(select|insert|update|delete)\s/i,
};

/** The callees that run SQL. */
export const QUERY_CALLS: Partial<Record<Language, RegExp>> = {
  javascript: /\.(query|execute|exec|raw|prepare|get|all|run|each|\$(query|execute)RawUnsafe)$/,
  python: /\.(execute|executemany|executescript|raw)$/,
  go: /\.(Query|QueryRow|Exec|Prepare)(Context)?$/,
  java: /\.(execute(Query|Update)?|prepareStatement|create(Native)?Query)$/,
};

/** Assignments, in any language, as tokens with spaces between them. */
export const SETTINGS: { sets: RegExp; does: string; sign: RegExp }[] = [
  {
    sets: /InsecureSkipVerify [:=] true|NODE_TLS_REJECT_UNAUTHORIZED = "?0|\. check_hostname = False|= ssl \. CERT_NONE/,
    does: TRUST,
    sign: /InsecureSkipVerify|NODE_TLS_REJECT_UNAUTHORIZED|check_hostname|CERT_NONE/,
  },
  {
    sets: /\. (inner|outer)HTML \+?= (?!"[^"]*"$|.*(escape|sanitize))/,
    does: 'writes text as HTML',
    sign: /\.(inner|outer)HTML\s*\+?=/,
  },
];

export const DANGERS: Record<Language, Danger[]> = {
  javascript: [
    { callee: /^((globalThis|window)\.)?eval$/, does: CODE, unless: CONSTANT },
    { callee: /^(new )?Function$/, does: CODE, unless: /(^|, )"[^"]*"$/ },
    { callee: /^(vm\.)?runIn(This|New)?Context$|^new vm\.Script$/, does: CODE },
    {
      callee: /^((child_?[pP]rocess|cp|require\(.*\))\.)?exec(Sync|Async)?$/,
      does: SHELL,
      unless: CONSTANT,
      inFile: /child_process/,
    },
    {
      callee: /(^|\.)(spawn|execFile)(Sync)?$/,
      does: SHELL,
      given: /\bshell : true/,
      unless: /^"[^"]*"( , \[( "[^"]*"( ,)?)* \])? , \{/,
    },
    {
      callee: /^(new )?Buffer$|^Buffer\.allocUnsafe(Slow)?$/,
      does: 'may hand out memory that was not cleared',
      unless: CONSTANT,
    },
    { callee: /^document\.write(ln)?$|\.insertAdjacentHTML$/, does: 'writes text as HTML', unless: CONSTANT },
    { callee: /(^|\.)unserialize$/, does: OBJECTS },
    { callee: /(^|\.)createHash$/, does: HASH, given: /^"(md5|sha1)"/i },
    { callee: /(^|\.| )(Agent|request|get|connect)$/, does: TRUST, given: /rejectUnauthorized : false/ },
  ],
  python: [
    { callee: /^(eval|exec)$/, does: CODE, unless: CONSTANT },
    { callee: /^os\.(system|popen)$|^subprocess\.get(status)?output$/, does: SHELL, unless: CONSTANT },
    {
      callee: /(^|\.)(run|call|check_call|check_output|Popen)$/,
      does: SHELL,
      given: /\bshell = True/,
      sign: /\bshell\s*=\s*True/,
      unless: CONSTANT,
    },
    {
      callee: /^(c?[pP]ickle|marshal|dill)\.loads?$|^jsonpickle\.decode$|^yaml\.unsafe_load(_all)?$/,
      does: OBJECTS,
    },
    { callee: /^yaml\.load(_all)?$/, does: OBJECTS, unless: /Safe|BaseLoader/ },
    { callee: /^(tempfile\.)?mktemp$/, does: TEMPORARY },
    { callee: /(^|\.)_create_unverified_context$/, does: TRUST },
    { callee: /\.(get|post|put|patch|delete|request|Client)$/, does: TRUST, given: /\bverify = False/ },
    { callee: /^hashlib\.(md5|sha1)$/, does: HASH, unless: /usedforsecurity = False/ },
  ],
  go: [
    { callee: /^exec\.Command(Context)?$/, does: SHELL, given: SHELL_ARGUMENTS },
    {
      callee: /^template\.(HTML|JS|URL|HTMLAttr)$/,
      does: 'marks text as needing no escaping',
      unless: CONSTANT,
    },
    { callee: /^unsafe\.(Pointer|Slice|String)$/, does: 'goes around the checks of types and bounds' },
    { callee: /^ssh\.InsecureIgnoreHostKey$/, does: 'accepts any host key' },
    { callee: /^(md5|sha1)\.(New|Sum)$/, does: HASH },
  ],
  rust: [
    { callee: /(^|::)transmute(_copy)?(::<.*>)?$/, does: 'goes around the checks of types' },
    {
      callee:
        /\.(get_unchecked(_mut)?|set_len|unwrap_unchecked)$|(^|::)from_(raw_parts(_mut)?|utf8_unchecked)$/,
      does: 'trusts its caller and checks nothing',
    },
    { callee: /mem::(uninitialized|zeroed)(::<.*>)?$/, does: 'makes a value that may not be valid' },
    { callee: /Command::new\("(\/bin\/)?(ba)?sh"\)\.args$/, does: SHELL, given: /"-c" , (?!"[^"]*" \])/ },
    { callee: /Command::new\("(\/bin\/)?(ba)?sh"\)\.arg\("-c"\)\.arg$/, does: SHELL, unless: CONSTANT },
    { callee: /\.danger_accept_invalid_(certs|hostnames)$/, does: TRUST, given: /^true/ },
  ],
  java: [
    { callee: /getRuntime\(\)\.exec$/, does: 'runs a command', unless: CONSTANT },
    { callee: /^new ProcessBuilder$/, does: SHELL, given: SHELL_ARGUMENTS },
    { callee: /^new (ObjectInputStream|XMLDecoder)$|\.enableDefaultTyping$/, does: OBJECTS },
    { callee: /[eE]ngine\.eval$|\.parseExpression$/, does: CODE, unless: CONSTANT },
    { callee: /^MessageDigest\.getInstance$/, does: HASH, given: /^"(md5|sha-?1)"/i },
    { callee: /\.set(SSL|Default)?HostnameVerifier$/, does: TRUST, given: /Noop|ALLOW_ALL|-> true/ },
  ],
  c: [
    { callee: /^(std::)?(gets|vsprintf|stpcpy|wcscpy|wcscat)$/, does: 'writes with no bound' },
    { callee: /^(std::)?sprintf$/, does: 'writes with no bound', given: /%-?\d*s/ },
    { callee: /^(std::)?(strcpy|strcat)$/, does: 'writes with no bound', unless: / , "[^"]*"$/ },
    { callee: /^(std::)?[fs]?scanf$/, does: 'writes with no bound', given: /%s|%\[/ },
    { callee: /^(std::)?(system|popen)$/, does: SHELL, unless: CONSTANT },
    { callee: /^(std::)?printf$/, does: 'takes its format from a variable', given: /^[a-z]\w*$/ },
    { callee: /^alloca$/, does: 'takes stack space with no check', unless: /^\d+$/ },
    { callee: /^(std::)?(mktemp|tmpnam|tempnam)$/, does: TEMPORARY },
    { callee: /^SSL(_CTX)?_set_verify$/, does: TRUST, given: /SSL_VERIFY_NONE/ },
  ],
};
