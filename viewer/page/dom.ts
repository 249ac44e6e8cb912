// Elements and everyday controls. A string only ever becomes text here, never markup.

import { icon, type IconName } from "./icons";

type Tags = HTMLElementTagNameMap;
export type Child = Node | string | false | undefined;
type Properties<T> = Partial<Omit<T, "innerHTML" | "outerHTML" | "style">>;

/** The control, or its label, that the pointer pressed last. Tab forgets it. */
let clicked: Element | null = null;
addEventListener("pointerdown", ({ target }) => {
  clicked = target instanceof Element ? target.closest("label, button, select, input:not(label *)") : null;
}, { capture: true });
addEventListener("keydown", ({ key }) => { clicked = key === "Tab" ? null : clicked; }, { capture: true });

export function fill(parent: Element, ...children: Child[]): void {
  parent.replaceChildren(...children.filter((child) => child !== false && child !== undefined));
}

/** `look` is a class name, or else the element's properties. */
export function h<T extends keyof Tags>(tag: T, look: string | Properties<Tags[T]> = {},
                                        ...children: Child[]): Tags[T] {
  const element = document.createElement(tag);
  Object.assign(element, typeof look === "string" ? { className: look } : look);
  fill(element, ...children);
  return element;
}

export function button(label: string, onclick: () => void, name?: IconName): HTMLButtonElement {
  return h("button", { className: "button", onclick }, name && icon(name), h("span", {}, label));
}

export function iconButton(name: IconName, title: string, onclick: () => void): HTMLButtonElement {
  return h("button", { className: "button bare", title, ariaLabel: title, onclick }, icon(name));
}

export function checkbox(label: string, checked: boolean,
                         change: (checked: boolean) => void): HTMLElement {
  const box = h("input", { type: "checkbox", checked, onchange: () => { change(box.checked); } });
  return h("label", "check", box, label);
}

export function dropdown(label: string, texts: string[], index: number,
                         change: (index: number) => void): HTMLSelectElement {
  const list = h("select", { ariaLabel: label, onchange: () => { change(list.selectedIndex); } });
  for (const text of texts)
    list.append(h("option", {}, text));
  list.selectedIndex = index;
  return list;
}

/** A row of buttons, of which one is pressed. */
export class Choice<T extends string> {
  readonly element = h("div", { className: "choice", role: "group" });

  constructor(name: string, labels: Record<T, string>, value: T, change: (value: T) => void) {
    this.element.ariaLabel = name;
    for (const each of Object.keys(labels) as T[]) {
      const onclick = (): void => {
        this.show(each);
        change(each);
      };
      this.element.append(h("button", { value: each, onclick }, labels[each]));
    }
    this.show(value);
  }

  show(value: T): void {
    for (const each of this.element.querySelectorAll("button"))
      each.ariaPressed = String(each.value === value);
  }
}

export function section(title: string, ...children: Child[]): HTMLElement {
  return h("section", { ariaLabel: title }, h("h2", {}, title), ...children);
}

export function table(rows: [string, string][]): HTMLElement {
  return h("dl", {}, ...rows.flatMap(([name, value]) => [h("dt", {}, name), h("dd", {}, value)]));
}

export function loading(text: string): HTMLElement {
  return h("div", { className: "state loading", role: "status" }, h("div", "spinner"), text);
}

export function empty(name: IconName, title: string, text: string, ...more: Child[]): HTMLElement {
  return h("div", "state empty", icon(name), h("h3", {}, title), h("p", {}, text),
    h("div", "row", ...more));
}

export function failed(title: string, text: string, ...more: Child[]): HTMLElement {
  return Object.assign(empty("failed", title, text, ...more),
    { className: "state failed", role: "alert" });
}

export function toast(text: string): void {
  const note = h("div", { className: "toast", role: "status" }, text);
  document.querySelector(".toast")?.remove();
  document.body.append(note);
  note.onanimationend = () => { note.remove(); };
}

export function showDialog(title: string, className: string, ...children: Child[]): HTMLDialogElement {
  const dialog = h("dialog", { ariaLabel: title, className }, ...children,
    button("Close", () => { dialog.close(); }));
  dialog.onclose = () => { dialog.remove(); };
  document.body.appendChild(dialog).showModal();
  return dialog;
}

export function save(name: string, data: BlobPart): void {
  const href = URL.createObjectURL(new Blob([data], { type: "application/octet-stream" }));
  h("a", { href, download: name }).click();
  setTimeout(() => { URL.revokeObjectURL(href); }, 60_000);
}

export function onResize(element: Element, signal: AbortSignal | undefined, act: () => void): void {
  const observer = new ResizeObserver(act);
  observer.observe(element);
  signal?.addEventListener("abort", () => { observer.disconnect(); });
}

/** Calls `move` from the press of a button until its release. */
export function onDrag(element: HTMLElement,
                       move: (x: number, y: number, event: PointerEvent) => void): void {
  let last: PointerEvent | undefined;
  element.addEventListener("pointerdown", (event) => {
    element.setPointerCapture(event.pointerId);
    last = event;
    move(0, 0, event);
  });
  element.addEventListener("pointermove", (event) => {
    if (last?.pointerId !== event.pointerId)
      return;
    move(event.clientX - last.clientX, event.clientY - last.clientY, event);
    last = event;
  });
  element.addEventListener("lostpointercapture", () => { last = undefined; });
}

/** Anywhere that no element takes the drop. Left alone, the browser would leave the page for the file. */
export function onFileDrop(isWanted: () => boolean,
                           take: (dropped: DataTransfer, event: DragEvent) => void): void {
  window.ondragover = window.ondragleave = window.ondrop = (event) => {
    if (!event.dataTransfer?.types.includes("Files") || event.defaultPrevented)
      return;
    event.preventDefault();
    document.body.classList.toggle("dragging", event.type === "dragover");
    if (!isWanted())
      event.dataTransfer.dropEffect = "none";
    else if (event.type === "drop")
      take(event.dataTransfer, event);
  };
}

export function onWheel(element: HTMLElement,
                        turn: (pixels: number, event: WheelEvent) => void): void {
  element.addEventListener("wheel", (event) => {
    event.preventDefault();
    turn(event.deltaY * (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 32), event);
  }, { passive: false });
}

/** Whether a key is a command, and neither typing nor one of the browser's own. */
export function isCommand(event: KeyboardEvent): boolean {
  const typing = "textarea, input[type=text], input[type=search], dialog *";
  const isTyping = event.target instanceof Element && event.target.matches(typing);
  const isShortcut = (event.ctrlKey || event.metaKey || event.altKey) &&
    !event.getModifierState("AltGraph");
  return !isTyping && !isShortcut && !event.defaultPrevented;
}

/** Space and Enter press a control that the user has gone to by keyboard, and not one that was clicked. */
function isPress({ key, target }: KeyboardEvent): boolean {
  return [" ", "Enter"].includes(key) && target instanceof Element &&
    target.matches("button, select, input") && !clicked?.contains(target);
}

export function onKeys(target: HTMLElement, keys: Record<string, () => void>,
                       signal?: AbortSignal): void {
  target.addEventListener("keydown", (event) => {
    const act = isCommand(event) ? keys[event.key] : undefined;
    if (act && !isPress(event)) {
      event.preventDefault();
      act();
    }
  }, { signal });
}
