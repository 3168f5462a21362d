import { ExponentialBackoff, handleWhen, retry } from "cockatiel";

/** Retries `action`, with jittered back-off, while it fails in a way that should pass and `seconds` have not gone by. */
export function retrying<T>(
  seconds: number,
  shouldPass: (error: Error) => boolean,
  action: () => Promise<T>,
): Promise<T> {
  const patience = seconds * 1000;
  const deadline = Date.now() + patience;
  return retry(
    handleWhen((error) => Date.now() < deadline && shouldPass(error)),
    { backoff: new ExponentialBackoff({ initialDelay: patience / 1000, maxDelay: patience / 15 }) },
  ).execute(action);
}

/** A new account or role gets less time than a conflict does, because a typo looks the same. */
export function secondsToAppear(retrySeconds: number): number {
  return retrySeconds / 2;
}
