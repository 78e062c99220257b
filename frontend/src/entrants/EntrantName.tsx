import { createContext, type ReactNode, use, useMemo } from "react";
import { looksOf } from "./looks";
import "./EntrantName.css";

const LooksContext = createContext(looksOf([]));

export const useLooks = () => use(LooksContext);

/** Gives each of the entrants that appear together a look of its own. */
export function Entrants({ names, children }: { names: readonly string[]; children: ReactNode }) {
  const lines = names.toSorted().join("\n");
  const looks = useMemo(() => looksOf(lines.split("\n")), [lines]);
  return <LooksContext value={looks}>{children}</LooksContext>;
}

export function EntrantName({ name, children }: { name: string; children?: ReactNode }) {
  const { color, shape } = useLooks()(name);
  return (
    <span className="entrant" title={name}>
      <svg viewBox="-6 -6 12 12" aria-hidden="true">
        <path d={shape} fill={color} />
      </svg>
      <span>{children ?? name}</span>
    </span>
  );
}
