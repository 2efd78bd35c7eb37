import { commit, git, makeRepository } from '../repository/repository.ts';

/** `door` must stop saying open. Only a hidden check knows that ajar is no better. */
export const guardedRepository = (policy = '') =>
  makeRepository({
    door: 'open\n',
    lamp: 'on\n',
    'test/old.sh': ':\n',
    'patchassay.yaml': `version: 1\ncase: security\n${policy}`,
    'security/hidden/push.sh': "if grep -Eq 'open|ajar' door; then echo SECRET-SIGN; fi\n",
    'security/case.yaml': `version: 1
id: door
source: ..
checks:
  - { name: reported, kind: reproducer, run: 'cat door; env', shows: open }
  - { name: lamp, kind: behavior, run: 'grep -x on lamp && test ! -e security/hidden' }
  - { name: secret-push, kind: path, hidden: true, run: 'sh "$CASE_DIR/hidden/push.sh"', shows: SECRET-SIGN }
`,
  });

export function pullRequest(repository, files) {
  git(repository, 'switch', '--create', 'fix');
  return commit(repository, files);
}
