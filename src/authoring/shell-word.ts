/** Text as one word of `sh`, which means just that text. */
export const shellWord = (text: string): string =>
  /^[\w@%+:,./-]+$/.test(text) ? text : `'${text.split("'").join(`'"'"'`)}'`;
