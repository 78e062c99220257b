import { Link, useLocation } from "wouter";
import "./Tabs.css";

/** `tabs` maps each address to its name. */
export function Tabs({ label, tabs }: { label: string; tabs: Record<string, string> }) {
  const [path] = useLocation();
  if (Object.keys(tabs).length < 2) return null;
  return (
    <nav className="tabs" aria-label={label}>
      {Object.entries(tabs).map(([href, name]) => (
        <Link
          key={href}
          href={href}
          aria-current={href.split("?")[0] === path ? "page" : undefined}
        >
          {name}
        </Link>
      ))}
    </nav>
  );
}
