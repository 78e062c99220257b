/** What the Recharts charts share. */

import type { ReactNode } from "react";
import { EntrantName } from "@/entrants/EntrantName";

import "./parts.css";

export const AXIS = {
  stroke: "var(--line-strong)",
  tickLine: false,
  tick: { fill: "var(--muted)", fontSize: 12 },
};

export const AXIS_TITLE = { fill: "var(--muted)", fontSize: 12, textAnchor: "middle" } as const;

export function Legend({ names }: { names: readonly string[] }) {
  return (
    <ul className="legend plain-list">
      {names.map((name) => (
        <li key={name}>
          <EntrantName name={name} />
        </li>
      ))}
    </ul>
  );
}

export function Tip({ title, children }: { title: ReactNode; children: ReactNode }) {
  return (
    <div className="chart-tip">
      <strong>{title}</strong>
      {children}
    </div>
  );
}

export function TipRow({ label, children }: { label: ReactNode; children: ReactNode }) {
  return (
    <div className="chart-tip-row">
      {label}
      <span className="figure">{children}</span>
    </div>
  );
}
