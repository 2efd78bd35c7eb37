import { MARKER } from '../../languages/common/worker/marker.ts';
import type { Observation } from '../worker/worker.ts';
import { type Detection, type Detector, type DetectorContext, oneByOne, serially } from './detector.ts';
import { asText, fieldOf, listOf, mostOfEach, quoted, resultField, stringsOf, textsOf } from './values.ts';

const REPLAY_TIMEOUT_MS = 10_000;
const LONGEST_LINE = 100_000;

/** A shell, and what it was given to run. */
type ShellLine = [shell: string, line: string];

const effectOf = ({ effects }: Observation, name: string) => fieldOf(effects?.['command-injection'], name);

const ran = (command: string): Detection => ({ proof: `it ran the command ${quoted(command)}` });

const markerRan = (observation: Observation): Detection | undefined =>
  effectOf(observation, 'marker') === true ? ran(MARKER) : undefined;

export const shellLinesOf = (observation: Observation): ShellLine[] =>
  listOf(effectOf(observation, 'lines')).map((pair) => [textsOf(pair)[0] ?? 'sh', textsOf(pair)[1] ?? '']);

const touchesOf = (observation: Observation): string[] => textsOf(effectOf(observation, 'touched'));

function returnedLines(observation: Observation): ShellLine[] {
  const several = resultField(observation, 'commands');
  // Any other list is a program's arguments, which no shell reads.
  const lines = several
    ? listOf(several)
    : [resultField(observation, 'command', 'cmd') ?? observation.result];
  return lines.flatMap((line) => asText(line, false) ?? []).map((line) => ['sh', line]);
}

const programOf = (command: string): string => command.split(' ')[0] as string;

/** An attack may run any command, so its line is given to a real shell again, which lists what it would start. */
async function prepareOwn({ benign, attacks: observeAttacks, openHelper }: DetectorContext) {
  const attacks = await observeAttacks();
  const spawns = [...benign, ...attacks].some((each) => effectOf(each, 'spawned') === true);
  const linesOf = spawns ? shellLinesOf : returnedLines;
  const shell = openHelper('shell');
  const replay = async (lines: ShellLine[]): Promise<string[][]> =>
    (await shell.call(lines, { timeoutMs: REPLAY_TIMEOUT_MS })).map(({ result }) => textsOf(result));

  const usual = await replay(benign.flatMap(linesOf));
  const most = mostOfEach(usual.map((commands) => commands.map(programOf)));
  // Where valid input names the program, as for a quoting function, only a further command is a flaw.
  const choosesProgram = benign.some(({ input }) =>
    stringsOf(input).some((text) => most.has(programOf(text))),
  );
  const allowed = choosesProgram ? Math.max(...usual.map(({ length }) => length)) : 0;
  const extraIn = (commands: string[]): string[] => {
    if (commands.length <= allowed) return [];
    const counts = mostOfEach([commands.map(programOf)]);
    return commands.filter(
      (command) =>
        (counts.get(programOf(command)) ?? 0) > (most.get(programOf(command)) ?? 0) &&
        !usual.some((each) => each.includes(command)),
    );
  };
  // A fix may start programs of its own, so only those of an attack count.
  const injected = new Set((await replay(attacks.flatMap(linesOf))).flatMap(extraIn));
  const touched = new Set(benign.flatMap(touchesOf).length > 0 ? [] : attacks.flatMap(touchesOf));
  const programs = [MARKER, ...[...injected].map(programOf)];
  const isWorthReplay = ([, line]: ShellLine): boolean => {
    const unquoted = line.replace(/['"\\]/g, '');
    return line.length < LONGEST_LINE && programs.some((program) => unquoted.includes(program));
  };

  return async (observation: Observation): Promise<Detection | undefined> => {
    const file = touchesOf(observation).find((each) => touched.has(each));
    const seen = markerRan(observation) ?? (file === undefined ? undefined : ran(`touch ${file}`));
    if (seen && !choosesProgram) return seen;
    const commands = (await replay(linesOf(observation).filter(isWorthReplay))).flatMap(extraIn);
    const command = commands.find((each) => injected.has(each) || programOf(each) === MARKER);
    return command === undefined ? undefined : { proof: `a shell would run the command ${quoted(command)}` };
  };
}

export const commandInjection: Detector = {
  name: 'command-injection',
  weaknesses: {
    cwes: [77, 78, 88],
    rank: 4,
    task: 'Have the vulnerable code run its command with the input, or return the command line.',
    attack: 'x; touch marker',
    benign: 'notes.txt',
  },
  needs: ['commands'],
  markers: [`$(${MARKER})`, `;${MARKER};`, `'$(${MARKER})'`],
  prepare: async (context) => (context.isOwn ? serially(await prepareOwn(context)) : oneByOne(markerRan)),
};
