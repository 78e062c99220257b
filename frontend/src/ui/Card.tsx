import { type ReactNode, useId } from "react";
import "./Card.css";

type Props = { title: ReactNode; hint?: ReactNode; actions?: ReactNode; children: ReactNode };

export function Card({ title, hint, actions, children }: Props) {
  const id = useId();
  return (
    <section className="card" aria-labelledby={id}>
      <header className="card-header">
        <div className="grow">
          <h2 id={id}>{title}</h2>
          {hint && <p className="muted small">{hint}</p>}
        </div>
        {actions && <div className="row">{actions}</div>}
      </header>
      {children}
    </section>
  );
}
