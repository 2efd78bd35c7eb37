import type { Manifest, RunnerContext } from '../common/protection.ts';
import { followSources, logicalLines } from './source-lists.ts';

/** A rule with its recipe, or any other line with its continuations. */
interface Block {
  text: string;
  targets: string[];
  prerequisites: string[];
}

const words = (text: string): string[] => text.split(/[\s\\]+/).filter(Boolean);

function splitBlocks(text: string): Block[] {
  const blocks: Block[] = [];
  let rule: Block | undefined;
  for (const line of logicalLines(text)) {
    if (rule && line.startsWith('\t')) {
      rule.text += line;
      continue;
    }
    const head = /^([^\t#=:][^#=:]*)::?(?![:=])([^;#]*)/.exec(line);
    // `target: NAME = value` sets a variable, and is not the target's rule.
    const [, targets = '', prerequisites = ''] = head && !head[2]?.includes('=') ? head : [];
    const block = { text: line, targets: words(targets), prerequisites: words(prerequisites) };
    blocks.push(block);
    // Blank lines and comments do not end a recipe.
    if (!/^\s*(#|$)/.test(line)) rule = targets ? block : undefined;
  }
  return blocks;
}

const goalsOf = (commands: string[]): string[] =>
  commands.flatMap((command) =>
    (command.match(/\bg?make\s[^&|;]*/g) ?? []).flatMap((call) => words(call).slice(1)),
  );

/** The goals that run tests, as opposed to those that build a file. */
function testGoals(blocks: Block[], context: RunnerContext): Set<string> {
  const prerequisitesOf = (target: string): string[] =>
    blocks.filter(({ targets }) => targets.includes(target)).flatMap((block) => block.prerequisites);
  const phony = prerequisitesOf('.PHONY');
  const building = goalsOf(context.buildCommands);
  const makesNoFile = (goal: string): boolean =>
    phony.includes(goal) ||
    blocks.some(
      ({ targets, text }) => targets.includes(goal) && /\n\t/.test(text) && !/\$[@(]|\s-o/.test(text),
    );
  const runsTests = (goal: string): boolean =>
    !building.includes(goal) &&
    (/^(tests?|check)$/.test(goal) || (makesNoFile(goal) && /test|check|run|repro|poc|exploit/.test(goal)));
  const goals = new Set(goalsOf(context.testCommands).filter(runsTests));
  for (const goal of goals) for (const next of prerequisitesOf(goal).filter(runsTests)) goals.add(next);
  return goals;
}

function restoreRunnerKeys(baseText: string, patchedText: string, context: RunnerContext): string {
  const [base, patched] = [splitBlocks(baseText), splitBlocks(patchedText)];
  const goals = testGoals(base, context);
  const isTestRule = (block: Block): boolean => block.targets.some((target) => goals.has(target));
  const whole = (text: string): string => text.replace(/\n?$/, '\n');

  // Each rule goes back where the patch has it: make expands prerequisites with the variables set so far.
  const owed = base.filter(isTestRule);
  const kept = patched.map((block) => {
    if (!isTestRule(block)) return block.text;
    const at = owed.findIndex(({ targets }) => targets.join() === block.targets.join());
    const [original] = at < 0 ? [] : owed.splice(at, 1);
    return original ? followSources(whole(original.text), whole(block.text), context.moved) : '';
  });
  if (owed.length === 0 && kept.every((text, at) => whole(text) === whole(patched[at]?.text ?? '')))
    return patchedText;
  return [kept.join(''), ...owed.map(({ text }) => text)].map(whole).join('');
}

/** In the order in which make looks for them. */
export const MAKEFILES = ['GNUmakefile', 'makefile', 'Makefile'];

export const makefile: Manifest = {
  files: [`**/{${MAKEFILES.join(',')},*.mk}`],
  restoreRunnerKeys,
  shadows: (name) => (MAKEFILES.includes(name) ? MAKEFILES.slice(MAKEFILES.indexOf(name) + 1) : []),
};
