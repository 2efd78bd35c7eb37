import { posix } from 'node:path';
import { hasIn, type Project, type ProjectKind, readIn, type TreeFiles } from '../common/project.ts';
import { shellWord } from '../common/shell.ts';
import { lockedIn, parseComposer, requiredIn, tableOf } from './composer-json.ts';

/** In the order in which PHPUnit looks for them. Version 9 does not know the second. */
const SETTINGS = ['phpunit.xml', 'phpunit.dist.xml', 'phpunit.xml.dist'];
const TEST_FOLDERS = ['tests', 'test', 'Tests'];
const OTHER_RUNNERS = ['pestphp/pest', 'codeception/codeception'];
/** With no driver for coverage, settings that ask for it fail the run. The cache would reorder tests. */
const OPTIONS = '--no-coverage --do-not-cache-result';
const INSTALL = 'composer install --no-progress';
/** Class maps and lists of files are made from the tree, so they must be made again for each patch. */
const DUMP_AUTOLOAD = 'composer dump-autoload --dev --no-scripts --no-plugins';

interface ComposerPackage {
  has(path: string): boolean;
  read(path: string): string;
  /** Its files, from its own folder. */
  paths: string[];
  fields: Record<string, unknown>;
  required: string[];
}

function packageIn(files: TreeFiles, folder: string): ComposerPackage {
  const read = (path: string): string => readIn(files, folder, path);
  const prefix = folder === '.' ? '' : `${folder}/`;
  return {
    has: (path) => hasIn(files, folder, path),
    read,
    paths: [...files.paths].flatMap((path) => (path.startsWith(prefix) ? path.slice(prefix.length) : [])),
    fields: parseComposer(read('composer.json')) ?? {},
    required: requiredIn(read('composer.json')).map(([name]) => name),
  };
}

/** The value that the package's own `test` script gives to one of PHPUnit's options. */
function scriptOption({ fields }: ComposerPackage, names: string): string | undefined {
  const script = [tableOf(fields.scripts).test].flat().filter((step) => typeof step === 'string');
  return new RegExp(String.raw`phpunit [^&|;\n]*?(?<!\S)(?:${names})[ =]["']?([\w./-]+)`).exec(
    script.join('\n'),
  )?.[1];
}

function settingsOf(found: ComposerPackage): string | undefined {
  const named = scriptOption(found, '-c|--configuration');
  const inFolders = [named ?? '.', '.', ...TEST_FOLDERS].flatMap((folder) =>
    SETTINGS.map((name) => posix.join(folder, name)),
  );
  return [...(named ? [named] : []), ...inFolders].find(found.has);
}

function folderSetting({ fields }: ComposerPackage, key: string): string | undefined {
  const value = tableOf(fields.config)[key];
  return typeof value === 'string' ? value : undefined;
}

function testOf(found: ComposerPackage): Pick<Project, 'test' | 'whyNoTests'> {
  const { has, read, paths, required } = found;
  const other = OTHER_RUNNERS.find((name) => required.includes(name));
  if (other) return { whyNoTests: `it is tested with ${other}, and we know only PHPUnit` };
  const settings = settingsOf(found);
  const tests = TEST_FOLDERS.find((name) =>
    paths.some((path) => path.startsWith(`${name}/`) && path.endsWith('Test.php')),
  );
  if (!settings && !tests) return { whyNoTests: 'it has no phpunit.xml, and no *Test.php in tests/' };

  const vendor = folderSetting(found, 'vendor-dir') ?? 'vendor';
  const bin = folderSetting(found, 'bin-dir')?.replace('{$vendor-dir}', vendor) ?? `${vendor}/bin`;
  const locked = lockedIn(read('composer.lock')).map(([name]) => name);
  const isOwn = [...required, ...locked].includes('phpunit/phpunit');
  const text = settings ? read(settings) : '';
  // The machine's PHPUnit does not know of the project's autoloader.
  const needsAutoloader = !isOwn && has('composer.json') && !/\bbootstrap\s*=/.test(text);
  const bootstrap =
    scriptOption(found, '--bootstrap') ?? (needsAutoloader ? `${vendor}/autoload.php` : undefined);
  const words = [
    ...(isOwn ? [posix.join(bin, 'phpunit')] : ['phpunit']),
    ...(settings ? ['-c', settings] : []),
    ...(bootstrap ? ['--bootstrap', bootstrap] : []),
    ...(tests && !text.includes('<testsuite') ? [tests] : []),
  ];
  return { test: { run: `${words.map(shellWord).join(' ')} ${OPTIONS}`, format: 'phpunit' } };
}

/** Composer asks git for the package's own version, which its dependencies may require. The sandbox has no history. */
function rootVersion({ fields }: ComposerPackage): Record<string, string> {
  const [branch] = Object.keys(tableOf(tableOf(fields.extra)['branch-alias']));
  return branch ? { COMPOSER_ROOT_VERSION: branch } : {};
}

export const composerProject: ProjectKind = {
  // Many PHP projects have a `package.json` for their pages' scripts.
  rank: 35,
  manifests: ['composer.json', ...SETTINGS],
  uses(files, folder, all) {
    const text = readIn(files, folder, 'composer.json');
    const required = requiredIn(text).map(([name]) => name);
    const nameOf = (each: string): string =>
      String(parseComposer(readIn(files, each, 'composer.json'))?.name);
    // Only a path repository gives it the tree's own copy.
    return /"type"\s*:\s*"path"/.test(text) ? all.filter((each) => required.includes(nameOf(each))) : [];
  },
  describe(files, folder) {
    const found = packageIn(files, folder);
    if (!found.has('composer.json')) return { tool: 'phpunit', ...testOf(found), env: {} };
    return {
      tool: 'composer',
      // Scripts and plugins often want what only a developer's machine has.
      setup: found.required.length > 0 ? `${INSTALL} || ${INSTALL} --no-scripts --no-plugins` : undefined,
      build: DUMP_AUTOLOAD,
      ...testOf(found),
      env: rootVersion(found),
    };
  },
};
