// Queues the writes to each target, so that those that arrive together share one request.
import type { Write } from "../cloud";
import { retrying, secondsToAppear } from "../retry";
import type { Api } from "./api";
import { Batcher } from "./batcher";
import { Editor, type Job } from "./editor";
import { ApiError, explained } from "./failures";
import type { Resource } from "./names";
import type { Reader } from "./reader";

export class Writer {
  private readonly queues = new Map<string, Batcher<Job>>();

  constructor(
    private readonly api: Api,
    private readonly reader: Reader,
  ) {}

  async write(id: string, resource: Resource, write: Write): Promise<void> {
    const queue = this.queues.get(id) ?? this.newQueue(id, resource);
    const enqueue = () => new Promise<void>((resolve, reject) => queue.add({ write, resolve, reject }));
    // A write that waits for a new account does so outside the queue, where it holds up no other.
    const isEarly = (error: Error) => error instanceof ApiError && error.isNotVisibleYet;
    await retrying(secondsToAppear(this.api.retrySeconds), isEarly, enqueue).catch((error: unknown) => {
      throw explained(error, "set", resource);
    });
  }

  private newQueue(id: string, resource: Resource): Batcher<Job> {
    const editor = new Editor(this.api, this.reader, id, resource);
    const queue = new Batcher<Job>((jobs) => editor.settle(jobs));
    this.queues.set(id, queue);
    return queue;
  }
}
