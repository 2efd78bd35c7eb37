import type { CrashRules } from './crash.ts';
import type { NativeBuild } from './native-build.ts';
import type { ProtectionRules } from './protection.ts';
import type { Runtime } from './runtime.ts';

/** All that is known of one language. Only the first three parts are required, so it can arrive in part. */
export interface Language {
  name: string;
  /** Of its source files, each with its dot. */
  extensions: string[];
  protection: ProtectionRules;
  /** The files that the compiler refused, in the output of a test run. */
  filesWithErrors?(output: string): string[];
  /** Calls its probes and judges. */
  runtime?: Runtime;
  native?: NativeBuild;
  crashes?: CrashRules;
}
