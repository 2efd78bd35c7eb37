import { MIB, parseJson, readJsonFile } from '../../store/json-file.ts';
import { readLines } from '../../store/json-lines.ts';
import { InputError } from '../../verdict/input-error.ts';
import type { Prediction } from './prediction.ts';
import { predictionsIn } from './rows.ts';

// OpenHands keeps each attempt's whole history in its line.
const BOUNDS = { fileBytes: 16_384 * MIB, lineBytes: 256 * MIB };

/** Reads JSON lines, or one JSON value over many lines. The name of the file does not decide which. */
export async function* readPredictionFile(file: string): AsyncGenerator<Prediction> {
  let isFirst = true;
  for await (const { number, text } of readLines(file, BOUNDS)) {
    if (isFirst && /^(diff --git|--- |Index: |From [0-9a-f]{40})/.test(text))
      throw new InputError(
        `${file}: This is one diff. Name it CASE-ID.diff, and give its folder as the predictions.`,
      );
    let data: unknown;
    try {
      data = parseJson(text, `${file}:${number}`);
    } catch (error) {
      if (!isFirst) throw error;
      const whole = await readJsonFile(file, BOUNDS.lineBytes).catch((other: unknown) => {
        throw /^[[{]$/.test(text) ? other : error;
      });
      return yield* predictionsIn(whole, file);
    }
    isFirst = false;
    yield* predictionsIn(data, `${file}:${number}`);
  }
}
