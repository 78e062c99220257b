import { Compass } from "lucide-react";
import { lazy, Suspense, useEffect, useRef } from "react";
import { Link, Route, Switch, useLocation } from "wouter";
import { Page } from "@/ui/Page";
import { Empty, Loading } from "@/ui/States";
import { NewRun } from "@/views/new-run/NewRun";
import { Run } from "@/views/run/Run";
import { Crash } from "./Crash";
import { Sidebar } from "./Sidebar";
import { TokenGate } from "./TokenGate";
import "./App.css";

const History = lazy(() => import("@/views/history/History"));
const Compare = lazy(() => import("@/views/compare/Compare"));
const Leaderboard = lazy(() => import("@/views/leaderboard/Leaderboard"));
const Models = lazy(() => import("@/views/models/Models"));
const Playground = lazy(() => import("@/views/playground/Playground"));
const JudgeSettings = lazy(() => import("@/views/judge/JudgeSettings"));

export function App() {
  const [path] = useLocation();
  const main = useRef<HTMLElement>(null);
  const shown = useRef(path);
  useEffect(() => {
    if (shown.current === path) return;
    shown.current = path;
    scrollTo(0, 0);
    main.current?.focus({ preventScroll: true });
  }, [path]);

  return (
    <TokenGate>
      <div className="app">
        <a href="#main" className="button skip-link">
          Skip to content
        </a>
        <Sidebar />
        <main id="main" ref={main} tabIndex={-1}>
          <Crash path={path}>
            <Suspense fallback={<Loading />}>
              <Switch>
                <Route path="/" component={NewRun} />
                <Route path="/runs/:id/:tab?">
                  {({ id, tab }) => <Run key={id} id={id} tab={tab} />}
                </Route>
                <Route path="/history" component={History} />
                <Route path="/compare" component={Compare} />
                <Route path="/leaderboard/*?" component={Leaderboard} />
                <Route path="/models" component={Models} />
                <Route path="/playground" component={Playground} />
                <Route path="/judge" component={JudgeSettings} />
                <Route component={NotFound} />
              </Switch>
            </Suspense>
          </Crash>
        </main>
      </div>
    </TokenGate>
  );
}

function NotFound() {
  return (
    <Page title="Not found">
      <Empty
        icon={Compass}
        title="There is no page at this address"
        action={
          <Link href="/" className="button primary">
            Start a new run
          </Link>
        }
      />
    </Page>
  );
}
