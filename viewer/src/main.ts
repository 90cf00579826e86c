import { loadProfile } from "./data/profile";
import { App } from "./ui/app";
import { mountBreadcrumbs } from "./ui/breadcrumbs";
import { mountDetails } from "./ui/details";
import { mountDivider } from "./ui/divider";
import { byId } from "./ui/dom";
import { mountFlame } from "./ui/flame";
import { mountHeader } from "./ui/header";
import { mountKeys } from "./ui/keys";
import { mountTable } from "./ui/table";
import { mountTimeline } from "./ui/timeline";
import { mountToolbar } from "./ui/toolbar";

async function start(): Promise<void> {
  const app = new App(await loadProfile());
  // The canvases come last: they measure the room that the rest has left.
  mountHeader(app);
  mountToolbar(app);
  mountBreadcrumbs(app);
  mountKeys(app, mountTable(app));
  mountDetails(app);
  mountDivider();
  mountTimeline(app);
  mountFlame(app);
  byId("status").hidden = true;
  byId("app").hidden = false;
  app.show(app.state);
  byId("flame").focus({ preventScroll: true });
}

start().catch((error) => {
  byId("status").hidden = false;
  byId("status").textContent = `This page could not be shown: ${error}`;
});
