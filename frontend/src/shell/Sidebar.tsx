import {
  Boxes,
  GitCompareArrows,
  History,
  LogOut,
  Menu,
  MessagesSquare,
  Play,
  Scale,
  Trophy,
} from "lucide-react";
import { useState } from "react";
import { Link, useLocation } from "wouter";
import { api } from "@/api/client";
import { runUrl } from "@/api/runs";
import { useSystem } from "@/api/system";
import { describeGpus } from "@/entrants/describe";
import { capacity, counted, heading, joined } from "@/format";
import { Refusal } from "@/ui/Refusal";
import { ThemeSwitch } from "./ThemeSwitch";

const PLACES = [
  { href: "/", name: "New run", Icon: Play, covers: /^\/$/ },
  { href: "/history", name: "History", Icon: History, covers: /^\/(history|runs)/ },
  { href: "/compare", name: "Compare", Icon: GitCompareArrows, covers: /^\/compare/ },
  { href: "/leaderboard", name: "Leaderboard", Icon: Trophy, covers: /^\/leaderboard/ },
  { href: "/models", name: "Models", Icon: Boxes, covers: /^\/models/ },
  { href: "/playground", name: "Playground", Icon: MessagesSquare, covers: /^\/playground/ },
  { href: "/judge", name: "Judge", Icon: Scale, covers: /^\/judge/ },
];

export function Sidebar() {
  const [path] = useLocation();
  const [open, setOpen] = useState(false);
  const system = useSystem({ poll: true }).data;
  const close = () => setOpen(false);

  return (
    <header className="sidebar" data-open={open}>
      <div className="row spread">
        <Link href="/" className="brand" onClick={close}>
          <img src="/logo.svg" alt="" width={26} height={26} /> bakeoff
        </Link>
        <button
          type="button"
          className="button quiet icon menu-button"
          aria-label="Menu"
          aria-expanded={open}
          onClick={() => setOpen(!open)}
        >
          <Menu />
        </button>
      </div>
      <nav aria-label="Main">
        {PLACES.map(({ href, name, Icon, covers }) => (
          <Link
            key={href}
            href={href}
            aria-current={covers.test(path) ? "page" : undefined}
            onClick={close}
          >
            <Icon /> {name}
          </Link>
        ))}
        {system?.queue.slice(0, 3).map(({ id, status }) => (
          <Link key={id} href={runUrl(id, status)} className="sidebar-run" onClick={close}>
            <span className={`status-dot ${status}`} />
            <span>
              {heading(status)}
              <span className="field-hint">{id}</span>
            </span>
          </Link>
        ))}
      </nav>
      <div className="sidebar-foot">
        {system?.logged_in && <LogOutButton />}
        {system && (
          <p>
            {describeGpus(system.machine)}
            <br />
            {joined(
              counted(system.machine.cores, "core"),
              `${capacity(system.machine.ram_bytes)} RAM`,
            )}
          </p>
        )}
        <div className="row spread">
          <ThemeSwitch />
          {system && <span>v{system.version}</span>}
        </div>
      </div>
    </header>
  );
}

function LogOutButton() {
  const logOut = api.useMutation("post", "/api/logout", {
    onSuccess() {
      // Nothing of this user is left for the next: no form, and no data in memory.
      sessionStorage.clear();
      location.reload();
    },
  });
  return (
    <>
      <button type="button" className="button" onClick={() => logOut.mutate({})}>
        <LogOut /> Log out
      </button>
      <Refusal title="You are still logged in" mutation={logOut} />
    </>
  );
}
