import { createContext, Fragment, type ReactNode, use, useMemo } from "react";
import { looksOf } from "./looks";
import { Mark } from "./Mark";
import "./EntrantName.css";

const LooksContext = createContext(looksOf([]));

export const useLooks = () => use(LooksContext);

/** Gives each of the entrants that appear together a look of its own. */
export function Entrants({ names, children }: { names: readonly string[]; children: ReactNode }) {
  const lines = names.toSorted().join("\n");
  const looks = useMemo(() => looksOf(lines.split("\n")), [lines]);
  return <LooksContext value={looks}>{children}</LooksContext>;
}

export function EntrantName({ name, oneLine = false }: { name: string; oneLine?: boolean }) {
  const look = useLooks()(name);
  return (
    <span className="entrant" title={name}>
      <svg viewBox="-7 -7 14 14" aria-hidden="true">
        <Mark look={look} cx={0} cy={0} />
      </svg>
      <span className={oneLine ? "one-line" : undefined}>
        <bdi>
          {/* A name has no spaces, so it wraps where its parts meet. */}
          {name.split(/(?<=[:/@,])/).map((part, index) => (
            <Fragment key={index}>
              {part}
              <wbr />
            </Fragment>
          ))}
        </bdi>
      </span>
    </span>
  );
}
