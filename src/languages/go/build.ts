import type { BuildRules } from '../common/build-rules.ts';

export const build: BuildRules = {
  // Go then uses what `setup` left, and says at once what is missing from it.
  offlineEnv: { GOPROXY: 'off' },
  // The packages that every test needs. Go knows each by the hash of its sources and flags, and ignores one that does not fit.
  standardLibrary: {
    cacheName: 'go-library',
    description: "Go's standard library",
    usedBy: /\bgo (test|build|run)\b/,
    compile: `printf 'package a\\nimport "testing"\\nfunc TestA(*testing.T) {}\\n' > a_test.go
go test -c -vet=off -o /tmp/unused a_test.go`,
    folder: '.cache/go-build',
  },
};
