import type { ProjectKind } from '../common/project.ts';

export const goProject: ProjectKind = {
  rank: 20,
  manifests: ['go.mod'],
  describe: () => ({
    tool: 'go',
    // This also compiles the dependencies, once. Whether the module itself compiles is for `build` to tell.
    setup: 'go mod download && (go test -vet=off -run=NONE ./... || true)',
    build: 'go build ./...',
    // A newer Go's vet refuses code that an older one took.
    test: { run: 'go test -vet=off ./...', format: 'go' },
    // The sandbox has no history to stamp a program with.
    env: { GOFLAGS: '-buildvcs=false' },
  }),
};
