// The engine rolls its world back. This does the same for Babylon's side: which bodies, shapes and
// constraints there are, and what each is like.
//
// Like the engine's tables, a thing hands in its old state when it first changes after a mark. So
// a mark costs nothing, and a rewind only what has changed.

type Action = () => void;

export interface Rewindable {
  /** Gives what puts it back as it is now. That must not touch the world, which rewinds itself. */
  memento(): Action;
}

/** A moment to rewind to, and all that has happened from it to the next. */
export class Mark {
  readonly touched = new Set<Rewindable>();
  readonly undos: Action[] = [];
  readonly finals: Action[] = [];
}

export class History {
  /** Gets each thing that is about to change, or has been rewound. */
  onChange: ((thing: Rewindable) => void) | undefined;
  /** While it is set, what happens stays when the rest is rewound. */
  isMuted = false;
  #marks: Mark[] = [];

  get hasMarks(): boolean {
    return this.#marks.length > 0;
  }

  get isRecording(): boolean {
    return this.hasMarks && !this.isMuted;
  }

  mark(): Mark {
    const mark = new Mark();
    this.#marks.push(mark);
    return mark;
  }

  /** Call it before a thing changes. */
  touch(thing: Rewindable): void {
    this.onChange?.(thing);
    const mark = this.#marks.at(-1);
    if (!mark || this.isMuted || mark.touched.has(thing)) return;
    mark.touched.add(thing);
    mark.undos.push(thing.memento());
  }

  /** @param final Runs instead of `undo` when no rewind can reach this moment any more. */
  record(undo: Action, final?: Action): void {
    const mark = this.#marks.at(-1);
    if (!mark || this.isMuted) return;
    mark.undos.push(undo);
    if (final) mark.finals.push(final);
  }

  /** The mark stays valid, and later ones are abandoned. */
  rewind(mark: Mark): void {
    const undone = this.#marks.splice(this.#marks.indexOf(mark)).reverse();
    this.muted(() => {
      for (const { undos, touched, finals } of undone) {
        for (const undo of undos.splice(0).reverse()) undo();
        for (const thing of touched) this.onChange?.(thing);
        touched.clear();
        finals.length = 0;
      }
    });
    this.#marks.push(mark);
  }

  /** Without a mark it forgets all, and records nothing until the next. */
  forgetBefore(mark?: Mark): void {
    const forgotten = this.#marks.splice(0, mark ? this.#marks.indexOf(mark) : Infinity);
    this.muted(() => {
      for (const { undos, touched, finals } of forgotten) {
        for (const final of finals.splice(0)) final();
        touched.clear();
        undos.length = 0;
      }
    });
  }

  muted(act: Action): void {
    const wasMuted = this.isMuted;
    this.isMuted = true;
    try {
      act();
    } finally {
      this.isMuted = wasMuted;
    }
  }
}
