import { Redirect, Route, Switch } from "wouter";
import { useSystem } from "@/api/system";
import { Page } from "@/ui/Page";
import { Tabs } from "@/ui/Tabs";
import { useAddress } from "@/useAddress";
import { ImportButton } from "@/views/history/ImportButton";
import { Facets } from "./Facets";
import { Rankings } from "./Rankings";
import { SideBySide } from "./SideBySide";

const TABS = {
  "/leaderboard": "Rankings",
  "/leaderboard/models": "Models",
  "/leaderboard/hardware": "Hardware",
  "/leaderboard/own": "This machine",
  "/leaderboard/side-by-side": "Side by side",
};

export default function Leaderboard() {
  const name = useAddress().get("name");
  const hardware = useSystem().data?.hardware;
  return (
    <Page
      title="Leaderboard"
      lead="Every result measured here or shared to this server, with nothing left out."
      actions={<ImportButton />}
    >
      <Tabs label="Leaderboard" tabs={TABS} />
      <Switch>
        <Route path="/leaderboard">
          <Rankings key="all" title="Rankings" selection={{}} />
        </Route>
        <Route path="/leaderboard/models">
          {name ? (
            <Rankings key={name} title={name} selection={{ model: name }} />
          ) : (
            <Facets of="models" />
          )}
        </Route>
        <Route path="/leaderboard/hardware">
          {name ? (
            <Rankings key={name} title={name} selection={{ hardware: name }} />
          ) : (
            <Facets of="hardware" />
          )}
        </Route>
        <Route path="/leaderboard/own">
          <Rankings key="own" title={hardware ?? "This machine"} selection={{ own: true }} />
        </Route>
        <Route path="/leaderboard/side-by-side" component={SideBySide} />
        <Redirect to="/leaderboard" replace />
      </Switch>
    </Page>
  );
}
