import { CircleAlert, CircleCheck, Info, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import type { Tone } from "./Badge";
import { Prose } from "./Prose";
import "./Notice.css";

const ICONS = {
  neutral: Info,
  accent: Info,
  good: CircleCheck,
  warn: TriangleAlert,
  bad: CircleAlert,
};

type Props = { tone?: Tone; role?: "alert" | "status"; action?: ReactNode; children: ReactNode };

export function Notice({ tone = "neutral", role, action, children }: Props) {
  const Icon = ICONS[tone];
  return (
    <div className={`notice tone-${tone}`} role={role}>
      <div className="notice-message grow">
        <Icon />
        <div>{children}</div>
      </div>
      {action}
    </div>
  );
}

export function Problem({
  error,
  action,
}: {
  error: { detail: string } | null;
  action?: ReactNode;
}) {
  return (
    error && (
      <Notice tone="bad" role="alert" action={action}>
        <Prose text={error.detail} />
      </Notice>
    )
  );
}
