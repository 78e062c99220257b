import type { UseQueryResult } from "@tanstack/react-query";
import type { LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import { Problem } from "./Notice";
import "./States.css";

export function Loading({ label = "Loading" }: { label?: string }) {
  return (
    <div className="state loading" role="status">
      <span className="spinner" />
      {label}
    </div>
  );
}

type EmptyProps = { icon: LucideIcon; title: string; action?: ReactNode; children?: ReactNode };

export function Empty({ icon: Icon, title, action, children }: EmptyProps) {
  return (
    <div className="state">
      <span className="state-icon">
        <Icon />
      </span>
      <strong>{title}</strong>
      {children && <p>{children}</p>}
      {action}
    </div>
  );
}

type LoadedProps<T> = {
  query: UseQueryResult<T, { detail: string }>;
  children: (data: T) => ReactNode;
};

/** Data that was shown stays on screen when a refresh fails, under the reason. */
export function Loaded<T>({ query, children }: LoadedProps<T>) {
  const retry = (
    <button type="button" className="button" onClick={() => query.refetch()}>
      Try again
    </button>
  );
  return (
    <>
      <Problem error={query.error} action={retry} />
      {query.isPending && <Loading />}
      {query.data !== undefined && children(query.data)}
    </>
  );
}
