import { afterAll, vi } from 'vitest';

// Test files share their process, so none may leave its variables to the next.
afterAll(() => {
  vi.unstubAllEnvs();
});
