/** Shares reads within a run. A failed read is shared too, so a denial is not asked for once per resource. */
export class ReadCache<T> {
  private readonly reads = new Map<string, { readonly began: number; readonly result: Promise<T> }>();

  /** The read for `key` that began at or after `notBefore`, or else a new one. */
  get(key: string, notBefore: number, read: () => Promise<T>): Promise<T> {
    return this.peek(key, notBefore) ?? this.put(key, Date.now(), read());
  }

  peek(key: string, notBefore: number): Promise<T> | undefined {
    const earlier = this.reads.get(key);
    return earlier && earlier.began >= notBefore ? earlier.result : undefined;
  }

  put(key: string, began: number, result: Promise<T>): Promise<T> {
    // A prefetched read may never be awaited.
    result.catch(() => undefined);
    this.reads.set(key, { began, result });
    return result;
  }
}
