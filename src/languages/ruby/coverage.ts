import { readFileSync } from 'node:fs';
import { readLcov } from '../common/lcov.ts';
import type { Meter } from '../common/meter.ts';

/** Not `Coverage`, of which a process has only one: SimpleCov would fail to start it, or take it from us. */
export const lineTracer: Meter = {
  tool: "Ruby's TracePoint",
  sources: /\.rb$/,
  isCompiledIn: false,
  instrument({ folder, tree, reports, files }) {
    const option = `-r${folder}/ruby/trace_lines.rb`;
    return {
      files: {
        'ruby/trace_lines.rb': readFileSync(new URL('./trace_lines.rb', import.meta.url), 'utf8'),
        'ruby/job': [reports, ...files.map((path) => `${tree}/${path}`)].join('\0'),
      },
      env: ({ RUBYOPT = '' }) => ({ RUBYOPT: `${RUBYOPT} ${option}`.trim() }),
    };
  },
  extension: '.rb.lcov',
  read: readLcov,
};
