import type { ComponentProps, ReactNode } from "react";

type Props = Omit<ComponentProps<"input">, "title"> & {
  title: string;
  note: ReactNode;
  badge?: ReactNode;
  actions?: ReactNode;
};

export function Choice({ title, note, badge, actions, ...input }: Props) {
  return (
    <div className="choice">
      <label>
        <input type="checkbox" {...input} />
        <span>
          <strong className="clamped">{title}</strong>
          <span className="row">
            <span className="field-hint clamped">{note}</span> {badge}
          </span>
        </span>
      </label>
      {actions}
    </div>
  );
}
