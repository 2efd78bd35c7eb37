import { asId } from './draft.ts';
import { type Advisory, readAdvisory } from './init/advisory.ts';
import { parseCwe } from './init/weaknesses.ts';

export interface InitOptions {
  /** Any folder of the checkout. */
  repository: string;
  out?: string;
  base?: string;
  workdir?: string;
  cwe?: string;
  /** A file in the OSV format. */
  advisory?: string;
}

/** What the user has told of the vulnerability. */
export interface Identity {
  id?: string;
  cwes: number[];
  advisory?: Advisory;
}

export const REPORT_FILE = 'report.md';

export async function readIdentity({ cwe, advisory: file }: InitOptions): Promise<Identity> {
  const named = cwe === undefined ? undefined : [parseCwe(cwe)];
  const advisory = file === undefined ? undefined : await readAdvisory(file);
  return { id: advisory && asId(advisory.id), cwes: named ?? advisory?.cwes ?? [], advisory };
}
