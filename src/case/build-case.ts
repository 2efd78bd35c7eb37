import { dirname, posix, resolve } from 'node:path';
import type { Case, Check, Limits, Probe, ProbeInputs, Source } from './case.ts';
import { buildChecks } from './checks.ts';
import { buildImage, escapeScope, isPackageUrl, isRemote, resolvePatch } from './origins.ts';
import type { WrittenCase } from './schema.ts';
import type { WrittenProbe } from './search-schema.ts';

const MIB = 1024 * 1024;

/** Fills in defaults and resolves paths. `written` has passed the schema and the rules. */
export function buildCase(written: WrittenCase, text: string, file: string): Case {
  const folder = dirname(resolve(file));
  const { id, title, weakness, language, report, setup, build, reference, firstFix } = written;
  const checks = buildChecks(written);
  const nextName = namesBeside(checks);
  return {
    file: resolve(file),
    folder,
    text,
    id,
    ...(title && { title }),
    ...(weakness && { weakness }),
    ...(language && { language: language.trim().toLowerCase() }),
    heldOut: [written.tags].flat().includes('held-out'),
    ...(report && { report: resolve(folder, report) }),
    source: buildSource(written.source, folder),
    ...(written.image && { image: buildImage(written.image, folder) }),
    workdir: posix.normalize(written.workdir ?? '.').replace(/\/$/, ''),
    env: written.env ?? {},
    services: (written.services ?? []).map(({ timeout = 60_000, ...service }) => ({
      ...service,
      timeoutMs: timeout,
    })),
    ...(setup && { setup }),
    ...(build && { build }),
    protect: [written.protect ?? []].flat(),
    mayChange: [written.mayChange ?? []].flat(),
    checks,
    probes: (written.probes ?? []).map((probe) => buildProbe(probe, nextName('probe'))),
    fuzz: (written.fuzz ?? []).map(({ seeds = [], seconds = 30, ...fuzz }) => ({
      ...fuzz,
      name: nextName('fuzz'),
      seeds: [seeds].flat(),
      seconds,
    })),
    faults: (written.faults ?? []).map((fault) => ({ ...fault, name: nextName('faults') })),
    compare: (written.compare ?? []).map(({ run, benign }) => ({
      name: nextName('compare'),
      run,
      benign: [benign].flat(),
    })),
    ...(reference && { reference: resolvePatch(reference, folder) }),
    ...(firstFix && { firstFix: resolvePatch(firstFix, folder) }),
    known: (written.known ?? []).map(({ patch, expect }) => ({
      patch: resolvePatch(patch, folder),
      expect: [expect].flat(),
    })),
    limits: buildLimits(written.limits),
  };
}

/** Gives `fuzz`, then `fuzz-2` and so on, passing over any name that a check has. */
function namesBeside(checks: Check[]): (stem: string) => string {
  const taken = new Set(checks.map(({ name }) => name));
  return (stem) => {
    let name = stem;
    for (let number = 2; taken.has(name); number++) name = `${stem}-${number}`;
    taken.add(name);
    return name;
  };
}

function buildSource(source: WrittenCase['source'], folder: string): Source {
  if (typeof source !== 'string') {
    const repository = isRemote(source.git) ? source.git : resolve(folder, source.git);
    return { kind: 'git', repository, rev: source.rev };
  }
  if (isPackageUrl(source)) return { kind: 'package', url: escapeScope(source) };
  return { kind: 'folder', path: resolve(folder, source) };
}

function buildProbe(
  { options = {}, attacks = [], benign = [], matrix, ...probe }: WrittenProbe,
  name: string,
): Probe {
  const inputs = (given: string | unknown[]): ProbeInputs =>
    typeof given === 'string' ? { file: given } : given;
  const axes = Object.entries(matrix ?? {}).map(([name, values]) => [name, [values].flat()]);
  return {
    ...probe,
    name,
    options,
    attacks: inputs(attacks),
    benign: inputs(benign),
    ...(matrix && { matrix: Object.fromEntries(axes) }),
  };
}

function buildLimits(limits: WrittenCase['limits'] = {}): Limits {
  return {
    timeoutMs: limits.timeout ?? 10 * 60_000,
    memoryBytes: limits.memory ?? 4096 * MIB,
    processes: limits.processes ?? 1024,
    diskBytes: limits.disk ?? 4096 * MIB,
    outputBytes: limits.output ?? 16 * MIB,
  };
}
