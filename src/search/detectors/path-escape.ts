import { posix } from 'node:path';
import { uniqBy } from 'es-toolkit/array';
import { once } from 'es-toolkit/function';
import { mapping, text } from '../../case/fields.ts';
import type { Json } from '../../languages/common/worker/protocol.ts';
import { inputsOf, type Observation } from '../worker/worker.ts';
import { type Detection, type Detector, type DetectorContext, oneByOne } from './detector.ts';
import { type Read, withholding } from './path-reads.ts';
import { foldersAboveInput, type Names, namer, namesOf, partingOf } from './path-roots.ts';
import { asText, fieldOf, listOf, quoted, resultField, textsOf } from './values.ts';

/** One use of the file system, as a watcher reports it. */
interface Touch {
  /** `read`, `write`, `list` or `remove`; `return` for a path in the result. */
  action: string;
  /** With every link followed. */
  real: Names;
  asked: Names;
  /** For a read of a file that exists: its first line. */
  start?: string;
}

interface Escape extends Touch {
  /** The first name that is off the root's path. A folder above the root has none. */
  turn?: string;
  isNeighbor: boolean;
  isThroughLink: boolean;
}

type TouchReader = (observation: Observation) => Touch[];

const traced: TouchReader = ({ effects }) =>
  listOf(effects?.['path-escape']).map((touch) => {
    const [action = '', real = '', asked = real] = textsOf(touch);
    const start = fieldOf(listOf(touch)[3], 'start');
    return { action, real: namesOf(real), asked: namesOf(asked), start: start?.toString() };
  });

function returned({ benign, folder }: DetectorContext): TouchReader {
  const returnsLists = benign.some(({ result }) => Array.isArray(result));
  const pathsIn = (observation: Observation): string[] => {
    const { result } = observation;
    const paths =
      resultField(observation, 'path', 'file', 'paths', 'files', 'written') ??
      (Array.isArray(result) && !returnsLists ? [] : result);
    return [paths]
      .flat()
      .flatMap((path) => asText(path, false) ?? [])
      .filter((path) => !path.includes('\0'));
  };
  // Where valid inputs give relative paths, the caller joins them to a folder, and may do so with an absolute one.
  const areRelative = benign.flatMap(pathsIn).some((path) => !path.startsWith('/'));
  return (observation) =>
    pathsIn(observation)
      .filter((path) => !(areRelative && path.startsWith('/')))
      .map((path) => namesOf(posix.resolve(folder, path)))
      .map((real) => ({ action: 'return', real, asked: real }));
}

/** `depth` is how many of the names that an input chose are taken as part of the root, as a URL's prefix is. */
function inferRoots(benign: Observation[], read: TouchReader, depth: number): Names[] {
  const roots = benign.flatMap((each) =>
    read(each)
      .flatMap(({ real, asked }) => [real, asked])
      .flatMap((path) =>
        foldersAboveInput(path, each.input)
          .slice(0, depth + 1)
          .slice(-1),
      ),
  );
  return uniqBy(roots, (root) => root.join('/'));
}

/** For inputs that hold no readable name, such as an archive in base64. */
function rootOfOpaque(benign: Observation[]): Names[] {
  const lists = benign.map((each) => traced(each).filter(({ action }) => action !== 'remove'));
  const isInEvery = ({ real }: Touch): boolean =>
    lists.length > 1 && lists.every((list) => list.some((other) => other.real.at(-1) === real.at(-1)));
  const own = lists.flatMap((list) =>
    list.filter((touch) => !isInEvery(touch)).map(({ real }) => real.slice(0, -1)),
  );
  const deepest = lists.flatMap((list) => list.map(({ real }) => real.slice(0, -1)));
  const folders = own.length > 0 ? own : deepest;
  // Each run may have had its own temporary folder.
  const [first] = folders;
  if (!first) return [];
  const partings = folders.map((each) => partingOf(each, first, () => false));
  return [first.slice(0, Math.max(0, Math.min(...partings)))];
}

function escapesFrom(roots: Names[], read: TouchReader, benign: Observation[]) {
  // What the probe does whatever the input is, such as laying out its files.
  const routine = uniqBy(benign.flatMap(read), (touch) => JSON.stringify(touch));
  return (observation: Observation): Escape[] => {
    const touches = roots.length > 0 ? read(observation) : [];
    const named = once(() => namer(observation.input));
    const isChosen = (name: string): boolean => named()(name);
    const isInside = (path: Names): boolean =>
      roots.some((root) => [root.length, -1].includes(partingOf(path, root, isChosen)));
    const isRoutine = ({ action, real }: Touch): boolean =>
      routine.some(
        (usual) =>
          usual.action === action &&
          usual.real.length === real.length &&
          partingOf(real, usual.real, isChosen) === real.length,
      );
    return (
      touches
        .filter((touch) => !isInside(touch.real) && !isRoutine(touch))
        .map((touch) => {
          const at = Math.max(...roots.map((root) => partingOf(touch.real, root, isChosen)));
          const turn = touch.real[at];
          const isNeighbor = roots.some(
            (root) => at === root.length - 1 && turn?.startsWith(root[at] as string),
          );
          return { ...touch, turn, isNeighbor, isThroughLink: isInside(touch.asked) };
        })
        // Reading or making a folder above the root fails, or does nothing.
        .filter(({ turn, action }) => turn !== undefined || action === 'list' || action === 'remove')
    );
  };
}

function chooseReading(context: DetectorContext, attacks: Observation[]) {
  const { options, benign, folder } = context;
  const readers = [traced, returned(context)];
  const candidates: [Names[], TouchReader][] =
    typeof options.root === 'string'
      ? readers.map((read) => [[namesOf(posix.resolve(folder, options.root as string))], read])
      : [
          ...readers.flatMap((read) =>
            [0, 1].map((depth): [Names[], TouchReader] => [inferRoots(benign, read, depth), read]),
          ),
          [inferRoots(benign, traced, 0).length > 0 ? [] : rootOfOpaque(benign), traced],
        ];
  // The widest root that an attack leaves, since a narrower one would blame valid use.
  const readings = candidates.map(([roots, read]) => escapesFrom(roots, read, benign));
  return readings.find((reading) => attacks.some((each) => reading(each).length > 0)) ?? readings[0];
}

const readOf = ({ real, start }: Touch): Read => ({ path: `/${real.join('/')}`, start });

const isMissing = ({ action, start }: Touch): boolean => action === 'read' && start === undefined;

export const pathEscape: Detector = {
  name: 'path-escape',
  options: mapping('{ root: public }', {
    root: text('a folder, such as `public`')
      .optional()
      .describe("The folder to stay in, from the probe's working folder. The default is inferred."),
  }),
  weaknesses: {
    cwes: [22, 23, 24, 25, 26, 27, 28, 29, 35, 36, 59, 61, 73],
    rank: 2,
    task: 'Have the vulnerable code open the file that the input names, or return its path.',
    attack: '../secret.txt',
    benign: 'index.txt',
  },
  needs: [],
  misses: 'the files that a child process or native code uses',
  async prepare(context) {
    const attacks = await context.attacks();
    const escapesOf = chooseReading(context, attacks) ?? (() => []);
    const reached = attacks.flatMap(escapesOf);
    const targets = new Set(reached.map(({ real }) => real.at(-1)));
    const turns = new Set(reached.map(({ turn }) => turn));

    // A fix may use files of its own outside the root, such as an error page, a log or a second root.
    const isSteered = ({ real, turn, isNeighbor, isThroughLink }: Escape, input: Json): boolean => {
      if (reached.length === 0) return attacks.length === 0 || namer(input)(real.at(-1) ?? '');
      if (turn === undefined) return turns.has(undefined);
      return (
        targets.has(real.at(-1)) && (isNeighbor || isThroughLink || turns.has(turn) || namer(input)(turn))
      );
    };
    const steeredIn = (seen: Observation): Escape[] =>
      escapesOf(seen).filter((each) => isSteered(each, seen.input));

    const reads = reached.filter(({ action }) => action === 'read');
    const plant = Object.fromEntries(reads.map((each) => [each.real.at(-1), readOf(each).path]));
    const inputs = inputsOf(attacks);
    const withFiles = reads.some(isMissing) ? await context.onBase(inputs, { plant }) : attacks;
    const withholds = withholding(
      withFiles.flatMap((seen) => steeredIn(seen).map((each): [Observation, Read] => [seen, readOf(each)])),
    );
    const harmsIn = (seen: Observation): Escape[] =>
      steeredIn(seen).filter((each) => !withholds(seen, readOf(each)));

    /** An attempt on a missing file is made again with the file there. */
    const bearOut: Detection['bearOut'] = async (tentative, rerun) => {
      const seen = await rerun([...inputs, ...tentative], { plant });
      const checksAfterOpening = seen.some((each) => harmsIn(each).length < steeredIn(each).length);
      // Where the file could not be made, the other inputs show whether the code would have checked it.
      return seen
        .slice(inputs.length)
        .map((each) => !checksAfterOpening || harmsIn(each).some((harm) => !isMissing(harm)));
    };
    return oneByOne((observation) => {
      const harms = harmsIn(observation);
      const found = harms.find((each) => !isMissing(each)) ?? harms[0];
      if (!found) return undefined;
      const [path, how] = [quoted(readOf(found).path), found.isThroughLink ? ' through a link' : ''];
      const act = found.action === 'return' ? 'returned' : `asked to ${found.action}`;
      return {
        proof: `it ${act} ${path}${how}, outside its root`,
        cause: `${found.action}${how}${found.isNeighbor ? ' in a neighbor' : ''}`,
        bearOut: isMissing(found) ? bearOut : undefined,
      };
    });
  },
};
