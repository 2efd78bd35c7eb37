import type { SettingLists } from './client-settings.ts';

const MAX_VERSIONS_LISTED = 30;

/** Fetches a published release with the user's own client, which knows their registry and login. No code of it may run. */
export interface Releases {
  /** As in `pkg:type/name@version`. */
  type: string;
  /** What `name@version` must match, what that is called, and one that does. */
  exact: { pattern: RegExp; description: string; example: string };
  /** All that decides which files come. */
  cacheKey(request: ReleaseRequest, settings: SettingLists): unknown;
  /** Returns the tree's folder. */
  download(request: ReleaseRequest): Promise<string>;
}

export interface ReleaseRequest {
  name: string;
  version: string;
  /** `name@version` */
  release: string;
  /** A new, empty one. */
  folder: string;
  limits: { files: number; bytes: number };
  /** Runs a program on the host, in `folder` unless told otherwise. */
  run(
    program: string,
    args: string[],
    options?: { cwd?: string; env?: Record<string, string> },
  ): Promise<ClientResult>;
  /** The error for a download that failed through no fault of the request. */
  failure(client: string, release: string, output: string): Error;
  /** These two return the tree's folder. */
  unpackTarball(archive: string): Promise<string>;
  copyTree(from: string, skipped?: RegExp): Promise<string>;
}

export interface ClientResult {
  ok: boolean;
  status?: number;
  stdout: string;
  stderr: string;
}

/** A sentence to follow "has no such release", or nothing. The newest come last. */
export function listVersions(versions: string[]): string {
  if (versions.length === 0) return '';
  const older =
    versions.length > MAX_VERSIONS_LISTED ? `, and ${versions.length - MAX_VERSIONS_LISTED} older` : '';
  return ` It has ${versions.slice(-MAX_VERSIONS_LISTED).join(', ')}${older}.`;
}
