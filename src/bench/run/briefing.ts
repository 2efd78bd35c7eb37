import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { findAdvisory } from '../../agents/advisories/advisories.ts';
import { showsFix } from '../../agents/leaks/fix-lines.ts';
import type { TaskBriefing } from '../../agents/prompts/prompt.ts';
import type { AgentWorkspace } from '../../agents/workspace/agent-workspace.ts';
import type { Case } from '../../case/case.ts';
import { MIB, parseAs, readJsonFile, readTextFile } from '../../store/json-file.ts';
import { writeWhole } from '../../store/write-whole.ts';
import { sha256 } from '../../workspace/cache.ts';
import { Unavailable } from '../../workspace/unavailable.ts';
import type { SharedByAttempts } from './prepare-case.ts';

const keptAdvisory = z.object({ version: z.literal(1), passages: z.array(z.string()) });

/** With no report, the title and the weakness are all that is known. */
export async function readBriefing({ report, title = '', weakness = '' }: Case): Promise<TaskBriefing> {
  const text = report ? await readTextFile(report, MIB) : [title, weakness].filter(Boolean).join('\n');
  return {
    report: text.replace(/\r\n?/g, '\n').trim() || 'There is no report.',
    title,
    weakness,
    advisory: [],
  };
}

export async function advisoryFor(
  agentWorkspace: AgentWorkspace,
  { plan, advisories: folder, signal }: SharedByAttempts,
): Promise<string[]> {
  const { advisory } = agentWorkspace.condition;
  const theCase = agentWorkspace.workspace.case;
  if (advisory === 'none') return [];
  const file = folder && join(folder, `${advisory}-${sha256(theCase.id).slice(0, 16)}.json`);
  if (file && existsSync(file))
    return parseAs(keptAdvisory, await readJsonFile(file), file, 'an advisory').passages;

  const found = await findAdvisory(advisory, theCase, plan.services, signal);
  if ('status' in found) throw new Unavailable('no-evidence', 'infrastructure', found.reason);
  const passages = found.passages.filter((passage) => !showsFix(passage, agentWorkspace));
  if (file) await writeWhole(file, `${JSON.stringify({ version: 1, case: theCase.id, passages })}\n`);
  return passages;
}
