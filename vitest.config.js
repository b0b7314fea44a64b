import { defineConfig } from "vitest/config";

const POLL_TIMEOUT_MS = 30_000;

const createProject = (name, testTimeout) => ({
  test: {
    name,
    include: [`test/${name}/**/*.test.ts`],
    testTimeout,
    hookTimeout: testTimeout,
    expect: { poll: { timeout: POLL_TIMEOUT_MS } },
  },
});

export default defineConfig({
  test: {
    maxWorkers: 2,
    projects: [
      createProject("plugin", 120_000),
      createProject("browser", 180_000),
      createProject("engines", 300_000),
    ],
  },
});
