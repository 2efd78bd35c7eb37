import { parse } from 'node:path';
import { type AgentCondition, conditionName, type Template } from '../../agents/condition.ts';
import { PLACEHOLDERS, unknownPlaceholder } from '../../agents/prompts/template.ts';
import { quote } from '../../case/problem.ts';
import { MIB, readTextFile } from '../../store/json-file.ts';
import { type AgentFileContext, pathFrom } from './read-agent.ts';
import type { WrittenCommon } from './schema.ts';

const MOST_CONDITIONS = 1000;

type WrittenConditions = WrittenCommon['conditions'];

async function readTemplates(prompts: WrittenConditions['prompt'], { folder, complain }: AgentFileContext) {
  const templates: (Template | undefined)[] = [];
  for (const [index, prompt] of (prompts ?? ['default']).entries()) {
    const { file, misleading } = typeof prompt === 'string' ? { file: prompt, misleading: false } : prompt;
    if (typeof prompt === 'string' && prompt.toLowerCase() === 'default') {
      templates.push(undefined);
      continue;
    }
    const text = (await readTextFile(pathFrom(folder, file), MIB)).replace(/\r\n?/g, '\n').trim();
    const { name } = parse(file);
    const unknown = unknownPlaceholder(text);
    const refuse = (message: string): void => complain(['prompt', index], `${quote(file)} ${message}`);
    if (!text) refuse('is empty.');
    if (unknown)
      refuse(
        `has ${quote(unknown)}. A prompt may have ${PLACEHOLDERS.map((each) => `{{${each}}}`).join(', ')}.`,
      );
    if (templates.some((other) => other?.name === name))
      refuse('has the name of another prompt. Rename one.');
    templates.push({ name, text, misleading });
  }
  return templates;
}

/** Such a pair has no meaning, and is left out of the matrix. */
function contradiction({ task, reproducer, advisory, run }: AgentCondition): string | undefined {
  if (task === 'discovery' && (reproducer !== 'hidden' || advisory !== 'none'))
    return 'In discovery, an agent gets no reproducer and no advisory.';
  return reproducer === 'opaque' && !run ? 'An opaque reproducer has to be run.' : undefined;
}

export interface Matrix {
  conditions: AgentCondition[];
  /** The names of those that were left out, each with its reason. */
  skipped: { condition: string; reason: string }[];
}

/** Every combination of the values. An axis that is not named has its value in `usual`. */
export async function readConditions(
  written: WrittenConditions,
  usual: AgentCondition,
  reading: AgentFileContext,
): Promise<Matrix> {
  const axes = Object.entries({ ...written, prompt: await readTemplates(written.prompt, reading) });
  let all = [usual];
  for (const [axis, values] of axes)
    if (values)
      all = all.flatMap((each) => [...new Set<unknown>(values)].map((value) => ({ ...each, [axis]: value })));
  const conditions = all.filter((each) => !contradiction(each));
  const skipped = all.flatMap((each) => {
    const reason = contradiction(each);
    return reason ? { condition: conditionName(each), reason } : [];
  });
  if (conditions.length === 0) reading.complain([], skipped[0]?.reason ?? '');
  if (conditions.length > MOST_CONDITIONS)
    reading.complain([], `These values make ${conditions.length} conditions, and the limit is 1,000.`);
  return { conditions, skipped };
}
