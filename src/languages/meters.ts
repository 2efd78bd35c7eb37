import { gcov } from './c/coverage.ts';
import type { Meter } from './common/meter.ts';
import { goCover } from './go/coverage.ts';
import { v8 } from './javascript/coverage.ts';
import { coveragePy } from './python/coverage.ts';
import { llvmCov } from './rust/coverage.ts';

const METERS: Meter[] = [v8, coveragePy, gcov, goCover, llvmCov];

export const meterFor = (path: string): Meter | undefined => METERS.find(({ sources }) => sources.test(path));
