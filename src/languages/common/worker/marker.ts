/** A command and a global function that do nothing but tell a watcher that they ran. Python has the same name. */
export const MARKER = 'patchassay_marker';

/** The same for SQL, where we cannot add a function: a condition that no real query holds. */
export const MARKER_NUMBER = 73519;
