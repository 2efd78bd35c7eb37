import { bodyOf } from '../checks.ts';
import { type Condition, constantFor, writtenConditions } from './conditions.ts';
import { mutation, type Operator, quoted } from './operator.ts';
import { linesFrom } from './patched-file.ts';
import { fails } from './refusals.ts';
import { firstLine, lastLine, type ParsedSource } from './source.ts';

/** The values at which the code acts as if the condition had never been written. */
function idleValues({ written, language }: ParsedSource, { holder }: Condition): boolean[] {
  if (language.is(holder, 'loop')) return [false];
  if (language.is(holder, 'filter')) return [true];
  const [body, otherwise] = [bodyOf(language, holder), holder.field('alternative')];
  if (!body) return [false, true];
  if (fails(language, body)) return [false];
  const wrapsOldCode = linesFrom(firstLine(body), lastLine(body) - firstLine(body) + 1).some(
    (line) => !written.has(line),
  );
  if (wrapsOldCode || (otherwise && fails(language, otherwise))) return [true];
  // An early result may be the valid one, with the refusal after it.
  return otherwise || /\breturn\b/.test(body.text()) ? [false, true] : [false];
}

/** Makes each condition a constant. */
export const dropCondition: Operator = (source, nodes) =>
  writtenConditions(source, nodes).flatMap((condition) =>
    idleValues(source, condition)
      .map((value) => value !== source.language.is(condition.holder, 'inverted'))
      .map((value) =>
        mutation(
          condition.node,
          constantFor(condition.node, value, source.language),
          `that takes ${quoted(condition.node.text())} as always ${value}`,
        ),
      ),
  );
