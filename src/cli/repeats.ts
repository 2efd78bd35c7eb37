import type { CommandUnknownOpts, Option } from '@commander-js/extra-typings';

/** Commander keeps the last value of a flag, and drops the others in silence. Only a flag that collects a list may repeat. */
export function refuseRepeats(command: CommandUnknownOpts): void {
  const given = new Map<string, Option>();
  for (const option of command.options) {
    const key = option.attributeName();
    command.on(`option:${option.name()}`, () => {
      const earlier = given.get(key);
      given.set(key, option);
      if (earlier && earlier !== option)
        command.error(`error: ${earlier.long} and ${option.long} cancel each other. Give one of them.`);
      const takesValue = option.required || option.optional;
      if (earlier && takesValue && !Array.isArray(command.getOptionValue(key)))
        command.error(`error: ${option.long} takes one value, and is given twice.`);
    });
  }
  for (const inner of command.commands) refuseRepeats(inner);
}
