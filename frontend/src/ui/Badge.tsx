import type { ReactNode } from "react";
import "./Badge.css";

export type Tone = "neutral" | "accent" | "good" | "warn" | "bad";

type Props = { tone?: Tone; title?: string; children: ReactNode };

export function Badge({ tone = "neutral", title, children }: Props) {
  return (
    <span className={`badge tone-${tone}`} title={title}>
      {children}
    </span>
  );
}
