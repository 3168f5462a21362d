/**
 * Pulumi's SDK captures and source-maps a whole stack trace for each property and each log message, which is most of
 * their cost. This keeps one frame, until the function that it returns is called.
 */
export function shortenStackTraces(): () => void {
  const { stackTraceLimit } = Error;
  Error.stackTraceLimit = 1;
  return () => void (Error.stackTraceLimit = stackTraceLimit);
}
