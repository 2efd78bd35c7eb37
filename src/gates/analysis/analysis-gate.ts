import type { AnalysisCheck } from '../../case/case.ts';
import { changedFiles } from '../../evidence/changed-files.ts';
import { combine, count } from '../../evidence/evidence.ts';
import { type BaseFacts, type Gate, uselessGate } from '../../evidence/gate.ts';
import { oneLine } from '../../syntax/tokens.ts';
import type { Lead } from '../../verdict/verdict.ts';
import { newWarnings } from './new-warnings.ts';
import { runAnalyzer } from './run-analyzer.ts';
import type { Warning } from './sarif.ts';

const MOST_LEADS = 10;
const MESSAGE_CHARACTERS = 200;
const LEVELS = ['note', 'warning', 'error'];

function leadFor({ name }: AnalysisCheck, { rule, message, file, line, isSuppressed }: Warning): Lead {
  const place = file ? `${file}${line ? `:${line}` : ''}: ` : '';
  const said = oneLine([rule, message].filter(Boolean).join(': '), MESSAGE_CHARACTERS);
  const summary = `${place}\`${name}\` has a new warning${isSuppressed ? ', which is suppressed' : ''}. ${said}`;
  const isInTree = file !== undefined && !/^(\/|\.\.\/)/.test(file);
  return { kind: 'new-warning', summary, ...(isInTree && { file, line }) };
}

/** Runs a static analyzer on the base. Its gate tells what the analyzer says of a patched tree alone. */
export async function observeAnalysis({ base }: BaseFacts, check: AnalysisCheck): Promise<Gate> {
  const first = await runAnalyzer(base, check, 'base');
  if ('gap' in first) return uselessGate(check, 'gives no report', { gaps: [first.gap], log: first.log });
  return {
    check,
    onBase: count(first.warnings.length, 'warning'),
    async assess(patched) {
      const analysis = await runAnalyzer(patched, check, 'patched');
      const log = [...first.log, ...analysis.log];
      if ('gap' in analysis)
        return { ...combine({ gaps: [analysis.gap], log }), summary: 'gives no report', ran: true };
      const fresh = newWarnings(first.warnings, analysis.warnings, changedFiles(patched));
      const leads = fresh
        .sort((a, b) => LEVELS.indexOf(b.level) - LEVELS.indexOf(a.level))
        .slice(0, MOST_LEADS)
        .map((warning) => leadFor(check, warning));
      const shown = fresh.length > MOST_LEADS ? `, the gravest ${MOST_LEADS} shown` : '';
      return {
        ...combine({ leads, log }),
        summary: `${count(fresh.length, 'new warning')}${shown}`,
        ran: true,
      };
    },
  };
}
