import { statSync } from 'node:fs';
import { runProgram, SYSTEM_PATH } from './folders.ts';

const TOOL_TIMEOUT_MS = 60 * 60_000;
const LONGEST_REASON = 500;
const VARIABLE = /^([A-Za-z_]\w*)=(.*)$/s;

/** A container image, as a case names it. */
export interface ImageOrigin {
  /** As skopeo and Podman call it. `docker` is a registry. */
  transport: 'docker' | 'docker-archive' | 'oci-archive';
  /** A name in a registry, or an archive's absolute path. */
  location: string;
  /** Where the image has its own copy of the project. A link to the tree takes its place. */
  tree?: string;
}

/** An image that is ready to run. */
export interface ImageFacts {
  /** The digest of its configuration, which covers all its layers. */
  id: string;
  env: Record<string, string>;
}

/** The image could not be fetched or made ready. The message is a whole sentence. */
export class ImageError extends Error {}

export function variablesOf(list: string[] | null | undefined): Record<string, string> {
  const pairs = (list ?? []).flatMap((entry) => {
    const [, name, value] = VARIABLE.exec(entry) ?? [];
    return name ? [[name, value]] : [];
  });
  return { PATH: SYSTEM_PATH, ...Object.fromEntries(pairs) };
}

/** Changes when the image may have. An archive is too large to hash for each run, and nothing can set its ctime. */
export function stampOf({ transport, location, tree }: ImageOrigin): unknown {
  if (transport === 'docker') return [location, tree];
  const stats = statSync(location, { bigint: true, throwIfNoEntry: false });
  if (!stats) throw new ImageError(`The image's archive, ${location}, does not exist.`);
  return [location, `${stats.ino} ${stats.size} ${stats.ctimeNs}`, tree];
}

/** Runs one of the user's image tools, with their logins and proxies. `task` follows "Cannot". */
export async function runImageTool(
  task: string,
  [program = '', ...args]: string[],
  signal?: AbortSignal,
): Promise<string> {
  try {
    const options = { cwd: '/', signal, timeout: TOOL_TIMEOUT_MS, maxBuffer: 2 ** 26 };
    return (await runProgram(program, args, options)).stdout;
  } catch (error) {
    signal?.throwIfAborted();
    const { stderr, message } = error as Error & { stderr?: string };
    const reason = (stderr?.trim() || message).split('\n').at(-1)?.slice(0, LONGEST_REASON);
    throw new ImageError(`Cannot ${task} (${reason}).`);
  }
}
