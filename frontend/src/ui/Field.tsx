import { type ComponentProps, type ReactNode, useId } from "react";
import "./Field.css";

type Labelled = { label: string; hint?: ReactNode };
type Edited<Value> = Labelled & { value: Value; onChange: (value: Value) => void };
type Native<Tag extends "input" | "textarea"> = Omit<ComponentProps<Tag>, "value" | "onChange">;
type ControlIds = { id: string; "aria-describedby"?: string };

export function Field({
  label,
  hint,
  children,
}: Labelled & { children: (ids: ControlIds) => ReactNode }) {
  const id = useId();
  return (
    <div className="field">
      <label htmlFor={id}>{label}</label>
      {children({ id, "aria-describedby": hint ? `${id}-hint` : undefined })}
      {hint && (
        <p id={`${id}-hint`} className="field-hint">
          {hint}
        </p>
      )}
    </div>
  );
}

export function TextField({ label, hint, onChange, ...input }: Edited<string> & Native<"input">) {
  return (
    <Field label={label} hint={hint}>
      {(ids) => (
        <input
          spellCheck={false}
          autoCapitalize="off"
          {...ids}
          {...input}
          onChange={(event) => onChange(event.target.value)}
        />
      )}
    </Field>
  );
}

export function TextArea({ label, hint, onChange, ...area }: Edited<string> & Native<"textarea">) {
  return (
    <Field label={label} hint={hint}>
      {(ids) => (
        <textarea
          dir="auto"
          {...ids}
          {...area}
          onChange={(event) => onChange(event.target.value)}
        />
      )}
    </Field>
  );
}

type SelectProps<Value extends string> = Edited<Value> & { options: Record<Value, string> };

export function SelectField<Value extends string>({
  label,
  hint,
  value,
  options,
  onChange,
}: SelectProps<Value>) {
  return (
    <Field label={label} hint={hint}>
      {(ids) => (
        <select {...ids} value={value} onChange={(event) => onChange(event.target.value as Value)}>
          {Object.entries<string>(options).map(([option, text]) => (
            <option key={option} value={option}>
              {text}
            </option>
          ))}
        </select>
      )}
    </Field>
  );
}

export function Checkbox({ label, hint, value, onChange }: Edited<boolean>) {
  return (
    <label className="checkbox">
      <input type="checkbox" checked={value} onChange={(event) => onChange(event.target.checked)} />
      <span>
        {label}
        {hint && <span className="field-hint">{hint}</span>}
      </span>
    </label>
  );
}

/** Kept as typed, so that a half-written number is not rewritten under the cursor. */
export function NumberField(field: Edited<string> & Native<"input">) {
  return <TextField type="number" step="any" min={0} {...field} />;
}

type FileProps = Labelled & { accept?: string; onChange: (file?: File) => void };

export function FileField({ label, hint, accept, onChange }: FileProps) {
  return (
    <Field label={label} hint={hint}>
      {(ids) => (
        <input
          type="file"
          accept={accept}
          {...ids}
          onChange={(event) => onChange(event.target.files?.[0])}
        />
      )}
    </Field>
  );
}
