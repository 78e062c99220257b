import { type ReactNode, useEffect } from "react";
import "./Page.css";

type Props = {
  title: string;
  badges?: ReactNode;
  lead?: ReactNode;
  actions?: ReactNode;
  children: ReactNode;
};

export function Page({ title, badges, lead, actions, children }: Props) {
  useEffect(() => {
    document.title = `${title} · bakeoff`;
  }, [title]);
  return (
    <div className="stack">
      <header className="page-header">
        <div className="page-title">
          <div className="row">
            <h1>{title}</h1>
            {badges}
          </div>
          {lead && <p className="muted">{lead}</p>}
        </div>
        {actions && <div className="row">{actions}</div>}
      </header>
      {children}
    </div>
  );
}
