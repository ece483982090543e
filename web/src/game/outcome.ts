/** A promise that others settle. */
export class Outcome {
  #resolve!: () => void;
  #reject!: (failure: Error) => void;
  readonly promise = new Promise<void>((resolve, reject) => {
    [this.#resolve, this.#reject] = [resolve, reject];
  });

  settle(failure?: Error): void {
    if (failure) this.#reject(failure);
    else this.#resolve();
  }

  /** A failure is reported in another way, and so is not to count as unhandled. */
  hush(): void {
    this.promise.catch(() => undefined);
  }
}
