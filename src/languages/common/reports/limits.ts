// Tested code writes the reports, so these bound the memory that one can claim.
export const MAX_TESTS = 250_000;
export const MAX_DEPTH = 64;
export const MAX_NAME = 1000;

export const TOO_LARGE = `The report holds more than ${MAX_TESTS} tests, or nests deeper than ${MAX_DEPTH}.`;
