import type { Engine, SceneName } from "../src/index.js";
import { element, hideError, input, on, showError } from "./dom.js";
import { openFiles, watchFiles } from "./files.js";
import { GAMES } from "./games.js";
import { forgetPresses, watchKeyboard } from "./keyboard.js";
import { BALL_SLIDERS, setUpBowling, Throws } from "./panels/bowling.js";
import { showPanels, showReadings } from "./panels/readings.js";
import { type Pacing, Player } from "./player.js";
import { DriveSession } from "./sessions/drive.js";
import { MatchSession } from "./sessions/match.js";
import { PracticeSession } from "./sessions/practice.js";
import { SceneSession } from "./sessions/scene.js";
import type { Session } from "./sessions/session.js";
import { WalkSession } from "./sessions/walk.js";
import { watchTouch } from "./touch.js";
import { Stage } from "./view/stage.js";

type Choice = SceneName | keyof typeof GAMES | "walk" | "drive";

/** Connects the page's controls to a player and the stage. */
export class App {
  readonly #stage = new Stage(element("canvas", HTMLCanvasElement), () => (this.#isStale = true));
  readonly #throws = new Throws();
  readonly #heading = () => this.#stage.heading;
  #player: Player;
  #isStale = true;
  #lastLap = 0;

  constructor(private readonly engine: Engine) {
    this.#player = this.#present(this.#create("bowling"), "bowling");
  }

  run(): void {
    this.#connectScenes();
    this.#connectBowling();
    this.#connectPlayback();
    this.#connectKeys();
    watchTouch();
    const frame = () => {
      const elapsedMs = this.#lap();
      this.#attempt(() => this.#frame(elapsedMs));
      requestAnimationFrame(frame);
    };
    // A hidden tab gets no frames, which is a pause and not dropped time.
    document.addEventListener("visibilitychange", () => this.#lap());
    frame();
  }

  /** The milliseconds since it was last called. */
  #lap(): number {
    const before = this.#lastLap;
    this.#lastLap = performance.now();
    return this.#lastLap - before;
  }

  #frame(elapsedMs: number): void {
    const player = this.#player;
    try {
      this.#isStale = player.update(elapsedMs) || this.#isStale;
    } catch (error) {
      this.#isStale = player.paused = true;
      showError(error);
    }
    if (!this.#isStale) return;
    this.#isStale = false;
    const show = { tint: input("tint").checked, contacts: input("contacts").checked };
    this.#stage.draw(player.session, player.alpha, show);
    this.#throws.watch(player);
    showReadings(player);
  }

  #connectScenes(): void {
    // An invite does not say its game, so it is taken for that of the chosen tab.
    const game = () => this.#player.session.game ?? GAMES.sumo;
    const join = (invite: string) => new MatchSession(game(), invite, this.#heading);
    for (const button of document.querySelectorAll<HTMLElement>("[data-scene]")) {
      button.addEventListener("click", () => {
        const { game, ended } = this.#player.session;
        if (button.ariaCurrent === "true" && !(game && ended)) return;
        this.#attempt(() => this.#choose(button.dataset.scene as Choice));
        revealScene();
      });
    }
    this.#on("bots", "change", () => this.#choose(game().name));
    // After a drag it would keep the arrow keys, and steering would start the game again.
    on("bots", "pointerup", () => setTimeout(() => input("bots").blur()));
    this.#on("join", "submit", (event) => {
      event.preventDefault();
      input("invite").blur();
      this.#switchTo(join(input("invite").value));
      revealScene();
    });
    this.#on("leave", "click", () => this.#choose(game().name));
    on("invite", "input", hideError);
    watchFiles((files) => {
      openFiles(this.engine, files, join)
        .then((session) => {
          if (!session) return;
          this.#switchTo(session);
          revealScene();
        })
        .catch(showError);
    });
    on("dismiss", "click", hideError);
  }

  #connectKeys(): void {
    const kind = () => this.#player.session.kind;
    watchKeyboard(kind, () => {
      if (kind() !== "match") this.#act(() => this.#player.togglePause());
    });
    addEventListener("keydown", ({ key }) => {
      if (key !== "Escape") return;
      hideError();
      input("invite").blur();
    });
  }

  #connectBowling(): void {
    for (const slider of BALL_SLIDERS) {
      this.#on(slider, "input", () => {
        this.#throws.clear();
        this.#choose("bowling");
      });
    }
    this.#on("per-frame", "change", () => this.#choose("bowling"));
    this.#on("throw", "click", () => {
      this.#choose("bowling");
      this.#player.paused = false;
    });
  }

  #connectPlayback(): void {
    const repace = () => {
      const wanted = pacing(this.#player.session.kind);
      // Stepping per frame, the frame rate is the world's tick rate.
      if (wanted.perFrame) this.#choose("bowling");
      else this.#player.setPacing(wanted);
    };
    this.#on("fps", "input", repace);
    this.#on("cap", "input", repace);
    this.#on("play", "click", () => {
      const { kind, game, ended } = this.#player.session;
      if (kind === "practice" && game && ended) this.#choose(game.name);
      else this.#player.togglePause();
    });
    this.#on("step", "click", () => this.#player.stepOnce());
    this.#on("timeline", "input", () => this.#player.scrub(input("timeline").valueAsNumber));
    on("reset-view", "click", () => this.#stage.resetView());
    this.#on("doctor", "change", () => this.#player.setDoctor(input("doctor").checked));
    for (const layer of ["tint", "contacts"]) on(layer, "change", () => (this.#isStale = true));
  }

  #create(name: Choice): Session {
    if (name === "bowling") return setUpBowling(this.engine, pacing(name));
    if (name === "sumo" || name === "football") {
      return new PracticeSession(GAMES[name], input("bots").valueAsNumber, this.#heading);
    }
    if (name === "walk") return new WalkSession(this.engine, this.#heading);
    if (name === "drive") return new DriveSession(this.engine);
    return new SceneSession("scene", this.engine.createScene(name), { name });
  }

  #choose(name: Choice): void {
    this.#switchTo(this.#create(name), name);
  }

  /** The new session is made first, so a file that fails leaves the old one as it was. */
  #switchTo(session: Session, sceneName?: string): void {
    const old = this.#player;
    this.#player = this.#present(session, sceneName);
    old.dispose();
  }

  #present(session: Session, sceneName: string | undefined): Player {
    const player = new Player(this.engine, session, pacing(session.kind));
    player.paused = session.kind === "bowling";
    player.setDoctor(input("doctor").checked);
    this.#stage.show(session);
    showPanels(session, session.game?.name ?? sceneName);
    hideError();
    input("invite").blur();
    forgetPresses();
    this.#isStale = true;
    this.#lap();
    return player;
  }

  #on(id: string, type: string, action: (event: Event) => void): void {
    on(id, type, (event) => this.#act(() => action(event)));
  }

  /** An error is about what the user did last, so the next action clears it. */
  #act(action: () => void): void {
    hideError();
    this.#attempt(action);
    this.#isStale = true;
  }

  #attempt(action: () => void): void {
    try {
      action();
    } catch (error) {
      showError(error);
    }
  }
}

/** In a narrow window the controls lie below the scene, which may have scrolled away. */
function revealScene(): void {
  scrollTo(0, 0);
}

function pacing(kind: Session["kind"]): Pacing {
  return {
    fps: input("fps").valueAsNumber,
    maxSteps: input("cap").valueAsNumber,
    perFrame: kind === "bowling" && input("per-frame").checked,
  };
}
