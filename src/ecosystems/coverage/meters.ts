import { coveragePy } from './coverage-py.ts';
import { gcov } from './gcov.ts';
import { goCover } from './go-cover.ts';
import { llvmCov } from './llvm-cov.ts';
import type { Meter } from './meter.ts';
import { v8 } from './v8.ts';

const METERS: Meter[] = [v8, coveragePy, gcov, goCover, llvmCov];

export const meterFor = (path: string): Meter | undefined => METERS.find(({ sources }) => sources.test(path));
