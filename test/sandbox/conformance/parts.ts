import { commands } from './commands.ts';
import { isolation } from './isolation.ts';
import { layers } from './layers.ts';
import { lifetime } from './lifetime.ts';
import { limits } from './limits.ts';
import { services } from './services.ts';

export const PARTS = { commands, isolation, layers, lifetime, limits, services };
