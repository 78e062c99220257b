import type { ReactNode } from "react";
import "./Facts.css";

type Props = { facts: Record<string, ReactNode>; large?: boolean };

/** Facts without a value are left out. */
export function Facts({ facts, large = false }: Props) {
  return (
    <dl className={large ? "facts large" : "facts"}>
      {Object.entries(facts)
        .filter(([, value]) => value)
        .map(([name, value]) => (
          <div key={name}>
            <dt>{name}</dt>
            <dd>{value}</dd>
          </div>
        ))}
    </dl>
  );
}
