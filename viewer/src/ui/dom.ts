// Text reaches the document only through these and textContent, never as markup.

type Child = Node | string | null | false;

export function element<Tag extends keyof HTMLElementTagNameMap>(tag: Tag, className = "", ...children: Child[]) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  fill(made, ...children);
  return made;
}

export function fill(parent: Element, ...children: Child[]): void {
  parent.replaceChildren(...children.filter((child) => child !== null && child !== false));
}

export function button(className: string, label: string, onClick: () => void): HTMLButtonElement {
  return Object.assign(element("button", className, label), { type: "button", onclick: onClick });
}

export function titled<Made extends HTMLElement>(title: string, made: Made): Made {
  made.title = title;
  return made;
}

export function byId<Found extends HTMLElement = HTMLElement>(id: string): Found {
  const found = document.getElementById(id);
  if (!found) throw new Error(`the page has no #${id}`);
  return found as Found;
}

export function clamp(value: number, least: number, most: number): number {
  return Math.max(least, Math.min(most, value));
}
