import { createHash } from 'node:crypto';
import { type Content, html, scriptElement, styleElement } from './html.ts';

/**
 * Makes whole pages that fetch nothing, and run no script but this one. It and the style are inline and allowed by their hashes,
 * since browsers differ on what `'self'` means for a `file:` page.
 */
export function pagesWithStyle(css: string, script?: string): (title: string, body: Content) => string {
  const hashOf = (text: string): string => `'sha256-${createHash('sha256').update(text).digest('base64')}'`;
  const scripts = script ? ` script-src ${hashOf(script)};` : '';
  const policy = `default-src 'none'; style-src ${hashOf(css)};${scripts} img-src data:; base-uri 'none'; form-action 'none'`;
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
      ${body}${script && scriptElement(script)}
      </body>
      </html>
      `.toString();
}
