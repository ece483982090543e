import { Observable, type Observer } from "@babylonjs/core/Misc/observable.js";

import type { History } from "./history.js";

/** A body's observable. A rollback undoes the adding and removing of observers, and `addOnce`. */
export class RewindingObservable<T> extends Observable<T> {
  readonly #history: History;

  constructor(history: History) {
    super((observer) => history.record(() => this.#unregister(observer)));
    this.#history = history;
  }

  /** Babylon's own takes the observer out after a timeout, when a rollback may have put it back. */
  override _deferUnregister(observer: Observer<T>): void {
    const [place, { unregisterOnNextCall }] = [this.observers.indexOf(observer), observer];
    if (place < 0) return;
    this.#unregister(observer);
    this.#history.record(() => this.#register(observer, place, unregisterOnNextCall));
  }

  /** Gives what brings back any of the present observers that have gone. */
  memento(): () => void {
    const observers = this.observers.map((it) => [it, it.unregisterOnNextCall] as const);
    return () =>
      observers.forEach(([observer, isOnce], at) => this.#register(observer, at, isOnce));
  }

  override clear(): void {
    for (const observer of this.observers) this._deferUnregister(observer);
  }

  #register(observer: Observer<T>, place: number, unregisterOnNextCall: boolean): void {
    if (this.observers.includes(observer)) return;
    const _remove = () => this.remove(observer);
    Object.assign(observer, { unregisterOnNextCall, _willBeUnregistered: false, _remove });
    this.observers.splice(place, 0, observer);
  }

  /** The list is replaced, since a notification may be going through it. */
  #unregister(observer: Observer<T>): void {
    observer._willBeUnregistered = true;
    Object.assign(this, { _observers: this.observers.filter((other) => other !== observer) });
  }
}
