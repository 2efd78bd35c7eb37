import { codeInjection } from './code-injection.ts';
import { commandInjection } from './command-injection.ts';
import { crash } from './crash.ts';
import type { Detector } from './detector.ts';
import { headerInjection } from './header-injection.ts';
import { htmlInjection } from './html-injection.ts';
import { openRedirect } from './open-redirect.ts';
import { pathEscape } from './path-escape.ts';
import { privateAddress } from './private-address.ts';
import { prototypePollution } from './prototype-pollution.ts';
import { scriptUrl } from './script-url.ts';
import { slowInput } from './slow-input.ts';
import { sqlInjection } from './sql-injection.ts';

/** Watchers run in this order, and the first one mends the built-ins that the others use. */
export const DETECTORS: Record<string, Detector> = {
  'prototype-pollution': prototypePollution,
  'open-redirect': openRedirect,
  'script-url': scriptUrl,
  'path-escape': pathEscape,
  'sql-injection': sqlInjection,
  'command-injection': commandInjection,
  'code-injection': codeInjection,
  'html-injection': htmlInjection,
  'header-injection': headerInjection,
  'private-address': privateAddress,
  'slow-input': slowInput,
  crash,
};
