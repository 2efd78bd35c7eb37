/** Who may use the machine now. Turns are given in the order in which they were asked for. */
export interface Floor {
  /** Runs beside other such work, up to the number of jobs. */
  share<T>(work: () => Promise<T>): Promise<T>;
  /** Runs with nothing else beside it. */
  alone<T>(work: () => Promise<T>): Promise<T>;
}

export function openFloor(jobs: number): Floor {
  const waiting: { places: number; start(): void }[] = [];
  let free = jobs;
  const letIn = (): void => {
    for (let next = waiting[0]; next && next.places <= free; next = waiting[0]) {
      waiting.shift();
      free -= next.places;
      next.start();
    }
  };
  const take = async <T>(places: number, work: () => Promise<T>): Promise<T> => {
    await new Promise<void>((start) => {
      waiting.push({ places, start });
      letIn();
    });
    try {
      return await work();
    } finally {
      free += places;
      letIn();
    }
  };
  return { share: (work) => take(1, work), alone: (work) => take(jobs, work) };
}

/** Like `Promise.all`, but it waits for all of them even if one fails, so that none outlives its folders. */
export async function allEnded<T>(promises: Promise<T>[]): Promise<T[]> {
  await Promise.allSettled(promises);
  return Promise.all(promises);
}

/** Starts the items in order, with at most `lanes` unfinished. After a failure, no more are started. */
export async function inLanes<T>(
  lanes: number,
  items: Iterable<T>,
  work: (item: T) => Promise<void>,
): Promise<void> {
  const queue = (function* () {
    yield* items;
  })();
  const lane = async (): Promise<void> => {
    for (const item of queue) await work(item);
  };
  await allEnded(Array.from({ length: lanes }, lane));
}
