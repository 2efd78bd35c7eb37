import type { JunitCase } from '../../common/reports/junit-xml.ts';
import { MAX_NAME } from '../../common/reports/limits.ts';

const MAX_NESTED_CLASSES = 8;

/** Indexes file paths by the dotted form that pytest gives them in a results file. */
export function filesByModule(paths: string[]): Map<string, string> {
  const dotted = (path: string) => path.slice(0, MAX_NAME).replace(/\.py$/, '').replaceAll('/', '.');
  return new Map(paths.map((path) => [dotted(path), path]));
}

/** Undoes pytest's folding of `tests/test_a.py::TestB::test_c` into the class name `tests.test_a.TestB`. */
export function nodeIdOf({ classname, name, file }: JunitCase, files: Map<string, string>): string {
  if (!classname) return files.get(name) ?? file ?? name;
  const parts = classname.split('.');
  for (let end = parts.length; end > 0 && end >= parts.length - MAX_NESTED_CLASSES; end--) {
    const path = files.get(parts.slice(0, end).join('.'));
    if (path) return [path, ...parts.slice(end), name].join('::');
  }
  // An inherited test's `file` is where it was defined. Here only convention tells a module from a class.
  const end = parts.findLastIndex((part) => !/^[A-Z]/.test(part)) + 1 || 1;
  return [`${parts.slice(0, end).join('/')}.py`, ...parts.slice(end), name].join('::');
}

export function fileOf(nodeId: string): string {
  return nodeId.split('::', 1)[0] ?? nodeId;
}

export function titleOf(nodeId: string): string {
  const parameters = nodeId.indexOf('[', nodeId.indexOf('::'));
  const scope = nodeId.lastIndexOf('::', parameters < 0 ? nodeId.length : parameters);
  return scope < 0 ? nodeId : nodeId.slice(scope + 2);
}

/** The terminal's ids start at the working folder and the file's at pytest's root. This part is the same. */
export function withoutFolders(nodeId: string): string {
  return nodeId.slice(fileOf(nodeId).lastIndexOf('/') + 1);
}
