import type { Gap } from '../verdict/verdict.ts';
import { lackOfToolchain } from '../workspace/unavailable.ts';
import type { Evidence } from './evidence.ts';

/** For evidence from the base alone. A check that failed there for want of a toolchain is not the case's fault. */
export function blameToolchain(name: string, evidence: Evidence): Evidence {
  const blame = (gap: Gap): Gap => {
    const lack = gap.blame === 'case' && lackOfToolchain(name, [...evidence.log, gap.detail].join('\n'));
    return lack ? { ...gap, code: lack.code, blame: lack.blame, summary: lack.message } : gap;
  };
  return { ...evidence, gaps: evidence.gaps.map(blame) };
}
