import { createHash } from 'node:crypto';
import { type Content, html, styleElement } from './html.ts';

/**
 * Makes whole pages that run no script and fetch nothing. The style is inline and allowed by its hash,
 * since browsers differ on what `'self'` means for a `file:` page.
 */
export function pagesWithStyle(css: string): (title: string, body: Content) => string {
  const hash = createHash('sha256').update(css).digest('base64');
  const policy = `default-src 'none'; style-src 'sha256-${hash}'; img-src data:; base-uri 'none'; form-action 'none'`;
  // The empty icon keeps a browser from asking the host's root for one.
  return (title, body) =>
    html`<!doctype html>
      <html lang="en">
      <head>
      <meta charset="utf-8">
      <meta http-equiv="Content-Security-Policy" content="${policy}">
      <meta name="viewport" content="width=device-width, initial-scale=1">
      <meta name="color-scheme" content="light dark">
      <title>${title}</title>
      <link rel="icon" href="data:,">
      ${styleElement(css)}
      </head>
      <body>
      ${body}
      </body>
      </html>
      `.toString();
}
