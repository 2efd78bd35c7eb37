import { MAX_NAME } from './limits.ts';

export function joinNames(ancestors: string, title: string): string {
  return ancestors ? `${ancestors.slice(0, MAX_NAME)} > ${title}` : title;
}

/** Returns a function that numbers the repeats among the names it is given. */
export function uniqueIds(): (name: string) => string {
  const uses = new Map<string, number>();
  return (name) => {
    let count = uses.get(name) ?? 0;
    let id = name;
    // A test may itself be called `name #2`.
    while (uses.has(id)) id = `${name} #${++count}`;
    uses.set(id, 1);
    uses.set(name, Math.max(count, 1));
    return id;
  };
}

/**
 * `node --test` reports a file as if it were a test when the file has no tests, exits early or crashes.
 * Only the name marks a passing one. Asking for "test" or "spec" spares real tests such as `../secret.js`.
 */
export function namesTestFile(title: string): boolean {
  return /\.[cm]?[jt]s$/.test(title) && /test|spec|^\/[^/]+\//i.test(title) && /^\/|^\S+$/.test(title);
}

/** Mocha reports a failed hook as one more test. */
export function namesHook(title: string): boolean {
  return /"(?:before|after) (?:all|each)" hook/.test(title);
}
