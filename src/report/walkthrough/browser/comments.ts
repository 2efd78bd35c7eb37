interface LineComment {
  path: string;
  line: number;
  side: 'LEFT' | 'RIGHT';
  body: string;
}

interface ReviewDraft {
  body: string;
  event: string;
  comments: (LineComment & { isOutside: boolean })[];
}

export const all = (selector: string, within: ParentNode = document): HTMLElement[] => [
  ...within.querySelectorAll<HTMLElement>(selector),
];

const field = (article: HTMLElement, name: string) =>
  article.querySelector(`[name=${name}]`) as HTMLTextAreaElement;
const storageKey = (article: HTMLElement): string => `patchassay-review-1 ${article.dataset.run}`;

function placeOf(row: Element): Omit<ReviewDraft['comments'][number], 'body'> {
  const { old, line } = (row.firstElementChild as HTMLElement).dataset;
  const { path = '', outside } = (row.closest('.step') as HTMLElement).dataset;
  return {
    path: decodeURIComponent(path),
    line: Number(line || old),
    side: line ? 'RIGHT' : 'LEFT',
    isOutside: outside !== undefined,
  };
}

/** The box under a line, which is made when it is first asked for. */
export function boxOf(row: Element): HTMLTextAreaElement {
  if (!row.nextElementSibling?.matches('.comment')) {
    const label = document.createElement('label');
    label.className = 'comment';
    label.append(`Your comment on line ${placeOf(row).line}`, document.createElement('textarea'));
    row.after(label);
  }
  return row.nextElementSibling?.lastElementChild as HTMLTextAreaElement;
}

const draftOf = (article: HTMLElement): ReviewDraft => ({
  body: field(article, 'body').value,
  event: field(article, 'event').value,
  comments: all('.comment', article)
    .map((label) => ({
      ...placeOf(label.previousElementSibling as Element),
      body: (label.lastElementChild as HTMLTextAreaElement).value,
    }))
    .filter(({ body }) => body.trim()),
});

export function save(article: HTMLElement): void {
  const draft = draftOf(article);
  let status = `${draft.comments.length} on lines`;
  try {
    localStorage.setItem(storageKey(article), JSON.stringify(draft));
  } catch {
    status += '. This browser does not keep them, so export before you leave.';
  }
  (article.querySelector('output') as HTMLElement).textContent = status;
}

export function restore(article: HTMLElement): void {
  let draft: ReviewDraft | null = null;
  try {
    draft = JSON.parse(localStorage.getItem(storageKey(article)) ?? 'null');
  } catch {
    // `save` tells the reviewer.
  }
  if (!draft) return;
  field(article, 'body').value = draft.body;
  field(article, 'event').value = draft.event;
  const keyOf = ({ path, line, side }: Omit<LineComment, 'body'>): string => `${line} ${side} ${path}`;
  const rows = new Map(all('.row', article).map((row) => [keyOf(placeOf(row)), row]));
  for (const comment of draft.comments) {
    const row = rows.get(keyOf(comment));
    const box = row && boxOf(row);
    if (box) box.value = [box.value, comment.body].filter(Boolean).join('\n\n');
  }
  save(article);
}

function codeSpan(text: string): string {
  const fence = '`'.repeat(Math.max(0, ...(text.match(/`+/g) ?? []).map(({ length }) => length)) + 1);
  return `${fence} ${text.replace(/[\r\n]/g, ' ')} ${fence}`;
}

/** The body of GitHub's "create a review". That refuses a line outside the diff, so such comments join the summary. */
export function exportReview(article: HTMLElement): void {
  const { body, event, comments } = draftOf(article);
  const { run, commit, outcome } = article.dataset;
  const outside = comments.filter(({ isOutside }) => isOutside);
  const review = {
    commit_id: commit || undefined,
    event,
    body: [
      body.trim(),
      ...outside.map((comment) => `${codeSpan(`${comment.path}:${comment.line}`)}: ${comment.body}`),
      `patchassay: ${outcome}, in run ${run}.`,
    ]
      .filter(Boolean)
      .join('\n\n'),
    comments: comments.flatMap(({ isOutside, ...comment }) => (isOutside ? [] : comment)),
  };
  const link = document.createElement('a');
  link.href = URL.createObjectURL(
    new Blob([`${JSON.stringify(review, null, 2)}\n`], { type: 'application/json' }),
  );
  link.download = `review-${run}.json`;
  link.click();
}
