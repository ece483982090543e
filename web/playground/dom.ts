/** An element of the page, which must be there. */
export function element<T extends HTMLElement>(id: string, type: new () => T): T {
  const found = document.getElementById(id);
  if (!(found instanceof type)) throw new Error(`the page lacks #${id}`);
  return found;
}

export function input(id: string): HTMLInputElement {
  return element(id, HTMLInputElement);
}

export function on(id: string, event: string, action: (event: Event) => void): void {
  element(id, HTMLElement).addEventListener(event, action);
}

/** Leaves unchanged text alone, so that it can be selected. */
export function setText(id: string, text: string): void {
  const target = element(id, HTMLElement);
  if (target.textContent !== text) target.textContent = text;
}

/** A new element. Strings become text, never markup. */
export function make(tag: string, ...children: (string | Node)[]): HTMLElement {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}

/** Makes every slider show its value. */
export function labelSliders(): void {
  for (const output of document.querySelectorAll<HTMLOutputElement>(".slider output")) {
    const slider = output.previousElementSibling as HTMLInputElement;
    const show = () => (output.value = `${slider.value} ${output.dataset.unit ?? ""}`);
    slider.addEventListener("input", show);
    show();
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export function showError(error: unknown): void {
  setText("error-text", messageOf(error));
  element("error", HTMLElement).hidden = false;
}

export function hideError(): void {
  element("error", HTMLElement).hidden = true;
}
