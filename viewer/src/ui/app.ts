// Holds the state, keeps it in the URL's fragment, and tells the views of each change.

import type { Profile } from "../data/profile";
import { type Scene, sceneMaker } from "../model/scene";
import { formatState, parseState, type State, sharing } from "../model/state";

const systemIsDark = matchMedia("(prefers-color-scheme: dark)");

export class App {
  scene: Scene;
  private readonly makeScene: (state: State) => Scene;
  private readonly views: ((scene: Scene) => void)[] = [];

  constructor(readonly profile: Profile) {
    this.makeScene = sceneMaker(profile);
    this.scene = this.makeScene(this.stateInUrl());
    addEventListener("popstate", () => this.show(this.stateInUrl()));
    systemIsDark.addEventListener("change", () => this.show(this.state));
  }

  get state(): State {
    return this.scene.state;
  }

  get isDark(): boolean {
    return this.state.theme ? this.state.theme === "dark" : systemIsDark.matches;
  }

  onChange(view: (scene: Scene) => void): void {
    this.views.push(view);
  }

  /** A small step, such as a letter typed, does not get an entry of its own for Back. */
  change(changes: Partial<State>, step: "large" | "small" = "large"): void {
    const state = { ...this.state, ...changes };
    const fragment = formatState(this.profile, state);
    if (fragment === formatState(this.profile, this.state)) return;
    this.show(state);
    history[step === "large" ? "pushState" : "replaceState"](null, "", `#${fragment}`);
  }

  show(state: State): void {
    this.scene = this.makeScene(sharing(this.state, state));
    document.documentElement.dataset.theme = this.isDark ? "dark" : "light";
    for (const view of this.views) view(this.scene);
  }

  private stateInUrl(): State {
    return parseState(this.profile, location.hash.slice(1));
  }
}
