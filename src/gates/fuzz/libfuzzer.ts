import { type Bytes, hexEscape } from '../../search/inputs/bytes/bytes.ts';
import { DICTIONARY, type Engine, GIVEN_CORPUS, PLAIN, WORK } from './engine.ts';

/** libFuzzer passes over a longer word. */
const LONGEST_WORD = 64;

export function dictionaryOf(words: Bytes[]): Bytes {
  const usable = [...new Set(words)].filter(({ length }) => length > 0 && length <= LONGEST_WORD);
  // It refuses an empty dictionary.
  return ['\0', ...usable].map((word) => `"${word.replace(/\W/g, hexEscape)}"\n`).join('');
}

/** `program` is a command, and may have arguments of its own. */
export function libFuzzer(program: string): Engine {
  return {
    env: {},
    beforeBuild: '',
    afterBuild: '',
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

/** cargo-fuzz builds a libFuzzer program, which then runs by itself. */
export function cargoFuzz(target: string): Engine {
  const find = `find . \${CARGO_TARGET_DIR:+"$CARGO_TARGET_DIR"} -type f -path '*-*-*/release/${target}'`;
  return {
    ...libFuzzer(`${WORK}/target`),
    // Sanitizers are an unstable feature of rustc. Rust's own libraries break the one definition rule.
    env: { RUSTC_BOOTSTRAP: '1', ASAN_OPTIONS: 'detect_odr_violation=0' },
    // One that `setup` built is the base's.
    beforeBuild: `${find} -delete`,
    afterBuild: `[ -n "$(${find})" ] || cargo fuzz build ${target} || exit
cp "$(${find} | head -n 1)" ${WORK}/target`,
  };
}
