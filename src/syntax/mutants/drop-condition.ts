import { type Condition, constantFor, writtenConditions } from './conditions.ts';
import { mutation, type Operator, quoted } from './operator.ts';
import { linesFrom } from './patched-file.ts';
import { fails } from './refusals.ts';
import { firstLine, kindOf, lastLine, type Source } from './source.ts';

/** The values at which the code acts as if the condition had never been written. */
function idleValues({ written }: Source, { holder }: Condition): boolean[] {
  const kind = kindOf(holder);
  if (/^(while|do)_/.test(kind)) return [false];
  if (/^(assert_statement|if_clause|match_pattern)$/.test(kind)) return [true];
  const [body, otherwise] = [holder.field('consequence'), holder.field('alternative')];
  if (!body || !/^(el)?if_/.test(kind)) return [false, true];
  if (fails(body)) return [false];
  const wrapsOldCode = linesFrom(firstLine(body), lastLine(body) - firstLine(body) + 1).some(
    (line) => !written.has(line),
  );
  if (wrapsOldCode || (otherwise && fails(otherwise))) return [true];
  // An early result may be the valid one, with the refusal after it.
  return otherwise || /\breturn\b/.test(body.text()) ? [false, true] : [false];
}

/** Makes each condition a constant. */
export const dropCondition: Operator = (source, nodes) =>
  writtenConditions(source, nodes).flatMap((condition) =>
    idleValues(source, condition).map((value) =>
      mutation(
        condition.node,
        constantFor(condition.node, value, source.language),
        `that takes ${quoted(condition.node.text())} as always ${value}`,
      ),
    ),
  );
