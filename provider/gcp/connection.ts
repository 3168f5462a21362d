// One identity's view of Google Cloud, for one run.
import type { Connection, Settings } from "../cloud";
import { Api } from "./api";
import { defaultsAmong, notesOn } from "./defaults";
import { Hierarchy } from "./hierarchy";
import { LockoutGuard, parseDeployers } from "./lockout";
import { parseName } from "./names";
import { obstaclesTo } from "./obstacles";
import { Prefetcher } from "./prefetcher";
import { Reader } from "./reader";
import { Rights } from "./rights";
import { readSettings } from "./settings";
import { Writer } from "./writer";

export function connect(settings: Settings): Connection {
  const api = new Api(readSettings(settings), settings.retrySeconds);
  const hierarchy = new Hierarchy(api);
  const reader = new Reader(api, hierarchy);
  const writer = new Writer(api, reader);
  const guard = new LockoutGuard(new Rights(api, hierarchy, reader), parseDeployers(settings.deployers));
  const prefetcher = new Prefetcher(reader, hierarchy);

  return {
    locate: async ({ name }) => hierarchy.locate(parseName(name)),
    read: async ({ name }, _scope, notBefore) => (await reader.shared(parseName(name), notBefore)).grants,
    prefetch: (upcoming) => prefetcher.announce(upcoming),
    async defaults({ type, name }, grants) {
      if (type === "gcp:Binding") prefetcher.expectMoreLike(grants);
      return defaultsAmong(grants, parseName(name), hierarchy);
    },
    async review({ name }, live = [], change) {
      const resource = parseName(name);
      const [lockouts, notes] = await Promise.all([
        guard.lockouts(resource, live, change),
        notesOn(change.remove, resource, hierarchy),
      ]);
      return { lockouts, notes, obstacles: obstaclesTo(resource, live, change) };
    },
    async write(write) {
      const resource = parseName(write.address.name);
      return writer.write((await hierarchy.locate(resource)).id, resource, write);
    },
  };
}
