// Elements that stand for an asset when a file is dropped on them.

type PathAt = (event: DragEvent) => string | undefined;

const targets = new WeakMap<EventTarget, PathAt>();

/** One that stands for the same asset all over lights up while a file is held over it. */
export function takesDrops(element: HTMLElement, path: string | PathAt): void {
  targets.set(element, typeof path === "string" ? () => path : path);
  if (typeof path === "string") {
    element.ondragover = element.ondragleave = element.ondrop = ({ type, dataTransfer }) => {
      element.classList.toggle("drop-target", type === "dragover" && dataTransfer?.types.includes("Files"));
    };
  }
}

export function pathDroppedOn(event: DragEvent): string | undefined {
  return event.composedPath().flatMap((element) => targets.get(element)?.(event) ?? [])[0];
}
