/** An error whose stack shows which call in the program it was. */
export function mistake(message: string): Error {
  const error = new Error(message);
  // Pulumi's own frames say nothing, and Node 20 takes half a minute to colour their source-mapped paths.
  error.stack = error.stack?.replace(/\n.*node_modules[\\/]@pulumi[\\/].*/g, "");
  return error;
}
