/** Text in a fence that nothing in it can close. */
export function fenced(text: string, label = ''): string {
  const longest = (text.match(/`{3,}/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = '`'.repeat(longest + 1);
  return `${fence}${label}\n${text.replace(/\n$/, '')}\n${fence}`;
}

/** Keeps both ends, since a failure's cause is usually at one of them. */
export function clipped(text: string, most: number): string {
  if (text.length <= most) return text;
  const half = Math.floor(most / 2);
  return `${text.slice(0, half)}\n[${text.length - 2 * half} characters left out]\n${text.slice(-half)}`;
}

type Paragraph = string | false | undefined;

export const paragraphs = (...parts: Paragraph[]): string => parts.filter(Boolean).join('\n\n');

export const section = (title: string, ...parts: Paragraph[]): string =>
  parts.some(Boolean) ? paragraphs(`## ${title}`, ...parts) : '';
