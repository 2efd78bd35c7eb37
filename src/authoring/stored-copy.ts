// A case often lies inside its project, whose runners and compilers would take a copy of a test for their own.

/** Not `.txt`: pytest collects `test*.txt`. */
const SUFFIX = '.copy';

export const storedName = (path: string): string => `${path}${SUFFIX}`;

/** A command that copies a folder's files into another, under their real names. Both are words of the shell. */
export const restoring = (from: string, to: string): string =>
  `find ${from} -type f -exec sh -c 'from=$1 root=$2; shift 2; for file; do to=$root/\${file#"$from"/}; mkdir -p "\${to%/*}" && cp "$file" "\${to%${SUFFIX}}" || exit; done' sh ${from} ${to} {} +`;
