import type { Fragment } from '../outline.ts';

/** Operations that flaws are commonly found at: paths, commands, queries, markup, patterns and raw memory. */
const SINK_NAMES = `path.join path.resolve filepath.Join Paths.get File open Open Create fopen readFile readFileSync ReadFile
  writeFile writeFileSync WriteFile createReadStream createWriteStream read_to_string readAllBytes sendFile send_file
  ServeFile unlink unlinkSync rmtree RemoveAll extract extractall
  eval exec execSync spawn system popen Popen subprocess.run subprocess.call check_output Command
  query Query QueryRow Exec execute executeQuery redirect Redirect sendRedirect setHeader urlopen fetch
  load loads readObject RegExp
  memcpy memmove memset strcpy strncpy strcat sprintf malloc realloc calloc alloca make with_capacity get_unchecked
  set_len copy_from_slice arraycopy`;

const SINK_CALL = new RegExp(`\\b(${SINK_NAMES.replaceAll('.', '\\.').split(/\s+/).join('|')})\\s*\\(`);
const SINK_WRITE = /^[\w.>-]+\[[a-z]\w*\]\s*=[^=]|\.innerHTML\s*\+?=[^=]/;

const PERMISSION =
  /admin|authori[sz]|authenticated|permission|permitted|\brole|owner|\bcan_?(edit|read|write|delete|access)|csrf/i;

/** A check of who is asking protects whatever comes next, though that uses none of its values. */
export const asksPermission = (guard: Fragment | undefined): boolean => PERMISSION.test(guard?.text ?? '');

export const isSink = ({ role, text }: Fragment): boolean =>
  role === 'pattern' || SINK_CALL.test(text) || SINK_WRITE.test(text);
