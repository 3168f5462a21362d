// Queues the writes to each target, so that those that arrive together share one request.
import { setTimeout as sleep } from "node:timers/promises";
import type { Write } from "../cloud";
import { retrying, secondsToAppear } from "../retry";
import type { Api } from "./api";
import { Editor, type Job } from "./editor";
import { ApiError, explained } from "./failures";
import type { Resource } from "./names";
import type { Reader } from "./reader";

/** The engine sends a target's writes a few milliseconds apart. A batch leaves once they pause. */
const PAUSE_MS = 40;
const MOST_PAUSES = 25;

interface Queue {
  readonly editor: Editor;
  readonly waiting: Job[];
  isDraining: boolean;
}

export class Writer {
  private readonly queues = new Map<string, Queue>();

  constructor(
    private readonly api: Api,
    private readonly reader: Reader,
  ) {}

  async write(id: string, resource: Resource, write: Write): Promise<void> {
    const queue = this.queues.get(id) ?? {
      editor: new Editor(this.api, this.reader, id, resource),
      waiting: [],
      isDraining: false,
    };
    this.queues.set(id, queue);
    const enqueue = () =>
      new Promise<void>((resolve, reject) => {
        queue.waiting.push({ write, resolve, reject });
        void drain(queue);
      });
    // A write that waits for a new account does so outside the queue, where it holds up no other.
    const isEarly = (error: Error) => error instanceof ApiError && error.isNotVisibleYet;
    await retrying(secondsToAppear(this.api.retrySeconds), isEarly, enqueue).catch((error: unknown) => {
      throw explained(error, "set", resource);
    });
  }
}

async function drain(queue: Queue): Promise<void> {
  if (queue.isDraining) return;
  queue.isDraining = true;
  while (queue.waiting.length) {
    for (let pauses = 0, seen = 0; seen < queue.waiting.length && pauses < MOST_PAUSES; pauses++) {
      seen = queue.waiting.length;
      await sleep(PAUSE_MS);
    }
    await queue.editor.settle(queue.waiting.splice(0));
  }
  queue.isDraining = false;
}
