import type { Finding } from "../doctor.js";
import { element, input, make, setText } from "../dom.js";
import type { Player } from "../player.js";
import { type Score, type Session, tickOf } from "../sessions/session.js";
import { playerColor } from "../view/colors.js";

const MAX_NOTES = 30;

/** Shows the panels that suit a session, and marks the scene's button. */
export function showPanels(session: Session, sceneName: string | undefined): void {
  for (const panel of document.querySelectorAll<HTMLElement>("[data-panel]")) {
    const suits = (word: string) => word === session.kind || word === session.game?.name;
    panel.hidden = !panel.dataset.panel?.split(" ").some(suits);
  }
  for (const button of document.querySelectorAll<HTMLElement>("[data-scene]")) {
    button.ariaCurrent = String(button.dataset.scene === sceneName);
  }
  showNotes("warnings", session.warnings?.map((warning) => ["Warning", warning]) ?? []);
}

/** Shows all that changes as a session runs. */
export function showReadings(player: Player): void {
  const { session } = player;
  const [tick, { settings }] = [tickOf(session), session.world];
  setText("tick", String(tick));
  setText("checksum", session.checksum());
  setText("steps", span(player.recentSteps));
  setText("dropped", `${Math.round(player.droppedSeconds * 1000)} ms`);
  setText("news", session.status?.() ?? "");
  setText("figures", session.figures?.() ?? "");
  element("join", HTMLElement).hidden = session.kind === "match" && !session.ended;
  setText("play", player.isRunning ? "Pause" : "Play");
  setText("time", `${(tick / settings.tickRate).toFixed(2)} s`);

  const timeline = input("timeline");
  timeline.disabled = !session.timeline;
  timeline.min = String(session.timeline?.first ?? 0);
  timeline.max = String(session.timeline?.last ?? 0);
  timeline.valueAsNumber = player.target ?? tick;

  showScores(session.scores?.() ?? []);
  showFindings(player.doctor?.findings());
}

function span(counts: number[]): string {
  if (counts.length === 0) return "0";
  const [least, most] = [Math.min(...counts), Math.max(...counts)];
  return least === most ? String(most) : `${least} to ${most}`;
}

function showScores(scores: Score[]): void {
  const rows = scores.map(({ name, points }, player) => {
    const label = make("span", `● ${name}`);
    label.style.color = playerColor(player);
    return make("li", label, make("b", points));
  });
  element("scores", HTMLElement).replaceChildren(...rows);
}

function showFindings(findings: Finding[] | undefined): void {
  const notes = findings?.map(({ kind, name, tick, cause, remedy }): Note => [
    `${name}: ${kind.replaceAll("_", " ")} at tick ${tick}`,
    `${cause} ${remedy}`,
  ]);
  showNotes(
    "findings",
    notes?.length === 0 ? [["", "Nothing looks wrong so far."]] : (notes ?? []),
  );
}

type Note = [title: string, text: string];

function showNotes(id: string, notes: Note[]): void {
  const shown = notes.slice(0, MAX_NOTES);
  if (notes.length > MAX_NOTES) shown.push(["", `And ${notes.length - MAX_NOTES} more.`]);
  const list = element(id, HTMLElement);
  if (list.textContent === shown.flat().join("")) return;
  list.replaceChildren(...shown.map(([title, text]) => make("li", make("b", title), text)));
}
