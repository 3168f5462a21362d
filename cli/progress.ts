const QUIET_SECONDS = 2;
const SECONDS_BETWEEN_LOG_LINES = 15;
const ERASE_LINE = "\r\x1b[K";

/** Once `work` has taken a while, shows its state on standard error: in place on a terminal, and else now and then. */
export async function withProgress<T>(state: () => string, work: Promise<T>): Promise<T> {
  const { isTTY } = process.stderr;
  let seconds = 0;
  const timer = setInterval(() => {
    if (++seconds < QUIET_SECONDS) return;
    const line = `${state()} (${seconds} s)`;
    if (isTTY) process.stderr.write(ERASE_LINE + line);
    else if ((seconds - QUIET_SECONDS) % SECONDS_BETWEEN_LOG_LINES === 0) console.error(line);
  }, 1000);
  try {
    return await work;
  } finally {
    clearInterval(timer);
    if (isTTY && seconds >= QUIET_SECONDS) process.stderr.write(ERASE_LINE);
  }
}
