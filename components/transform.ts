import type * as pulumi from "@pulumi/pulumi";

/**
 * Adjusts a child just before it is created, by changing `args` and `opts` in place.
 * @example (args, opts) => { opts.protect = true; }
 */
export type Transform<Args> = (
  args: { -readonly [Key in keyof Args]: Args[Key] },
  opts: pulumi.CustomResourceOptions,
  name: string,
) => undefined;
