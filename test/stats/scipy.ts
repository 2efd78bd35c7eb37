import { execFileSync } from 'node:child_process';

/**
 * Runs Python that reads `data` and sets `result`, with `np`, `stats` and `math` at hand.
 * Loading SciPy takes a second, so ask for all that a test file needs in one call.
 */
export function scipy<Result>(code: string, data: unknown = null): Result {
  const program = [
    'import json, math, sys',
    'import numpy as np',
    'from scipy import stats',
    'data = json.load(sys.stdin)',
    code,
    'json.dump(result, sys.stdout, default=lambda value: value.tolist(), allow_nan=False)',
  ].join('\n');
  const output = execFileSync('python3', ['-c', program], {
    input: JSON.stringify(data),
    encoding: 'utf8',
    // Idle BLAS threads spin, and the suite's other tests need the cores.
    env: { ...process.env, OMP_NUM_THREADS: '1', OPENBLAS_NUM_THREADS: '1' },
  });
  return JSON.parse(output) as Result;
}
