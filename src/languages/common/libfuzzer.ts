import { DICTIONARY, type FuzzEngine, GIVEN_CORPUS, PLAIN, WORK } from './fuzzer.ts';
import { hexEscape } from './patterns.ts';

/** libFuzzer passes over a longer word. */
const LONGEST_WORD = 64;

export function dictionaryOf(words: string[]): string {
  const usable = [...new Set(words)].filter(({ length }) => length > 0 && length <= LONGEST_WORD);
  // It refuses an empty dictionary.
  return ['\0', ...usable].map((word) => `"${word.replace(/\W/g, hexEscape)}"\n`).join('');
}

/** `program` is a command, and may have arguments of its own. */
export function libFuzzer(program: string): FuzzEngine {
  return {
    runOne: `${program} -artifact_prefix=/tmp/ "$INPUT"`,
    search: ({ seconds, inputs, seed, hangMs }) =>
      [
        program,
        // 0 would mean a random seed.
        `-seed=${(seed % (2 ** 31 - 1)) + 1}`,
        seconds < Infinity ? `-max_total_time=${Math.ceil(seconds)}` : '',
        inputs < Infinity ? `-runs=${Math.min(inputs, 2 ** 31 - 1)} -reload=0` : '',
        `-timeout=${hangMs / 1000} -dict=${DICTIONARY} -use_value_profile=1`,
        `-close_fd_mask=3 -verbosity=0 -print_final_stats=1 -artifact_prefix=${WORK}/crashes/`,
        `${WORK}/corpus ${GIVEN_CORPUS}`,
      ].join(' '),
    inputsRun: (output) =>
      Number([...output.matchAll(/^stat::number_of_executed_units: (\d+)/gm)].at(-1)?.[1] ?? 0),
    codecs: [PLAIN],
  };
}

/** Whether a source file is a fuzzer's entry point. Product code that holds one has it under a switch. */
export function isHarness(path: string, text: string): boolean {
  const hasEntry = /\bLLVMFuzzerTestOneInput\s*\([^;]{0,200}\{|\bfuzz_target!/.test(text);
  return hasEntry && (/fuzz|harness/i.test(path) || !/^#\s*if/m.test(text));
}
