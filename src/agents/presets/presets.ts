import type { PresetName } from '../agent.ts';
import { claudeCode } from './claude-code.ts';
import { codex } from './codex.ts';
import { opencode } from './opencode.ts';
import type { Preset } from './preset.ts';

export const PRESET_BY_NAME: Record<PresetName, Preset> = { 'claude-code': claudeCode, codex, opencode };
