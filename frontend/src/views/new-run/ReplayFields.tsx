import { X } from "lucide-react";
import { useState } from "react";
import { Field, NumberField, SelectField } from "@/ui/Field";
import { Problem } from "@/ui/Notice";
import { LOGGED, referenceOf, type Section } from "./draft";
import { oncePerFile, readSystemFile } from "./systemFiles";

export function ReferenceFields({ draft, change }: Section) {
  const names = oncePerFile(draft.entrants, draft.systemFiles).map(({ name }) => [name, name]);
  const reference = referenceOf(draft);
  return (
    <div className="columns narrow">
      <SelectField<string>
        label="Reference"
        hint="The others are held against it, and it is never the pick."
        options={{ "": "None", [LOGGED]: "The log's own replies", ...Object.fromEntries(names) }}
        value={reference ?? ""}
        onChange={(reference) => change({ reference })}
      />
      {reference && (
        <NumberField
          label="Close enough within, in points"
          max={100}
          placeholder="5"
          value={draft.within}
          onChange={(within) => change({ within })}
        />
      )}
    </div>
  );
}

export function SystemFilesField({ draft: { systemFiles }, change }: Section) {
  const [refusal, setRefusal] = useState<string>();

  async function add({ target }: React.ChangeEvent<HTMLInputElement>) {
    try {
      const added = await Promise.all([...(target.files ?? [])].map(readSystemFile));
      const byName = new Map([...systemFiles, ...added].map((file) => [file.name, file]));
      change({ systemFiles: [...byName.values()] });
      setRefusal(undefined);
    } catch (error) {
      setRefusal((error as Error).message);
    }
    // So that choosing the same file again counts as a change.
    target.value = "";
  }

  return (
    <div className="stack tight">
      <Field label="Files of system prompts" hint="Each model enters once for each file.">
        {(ids) => <input type="file" multiple {...ids} onChange={add} />}
      </Field>
      <Problem error={refusal ? { detail: refusal } : null} />
      {systemFiles.length > 0 && (
        <div className="row">
          {systemFiles.map(({ name }) => (
            <button
              key={name}
              type="button"
              className="button"
              aria-label={`Remove ${name}`}
              onClick={() => change({ systemFiles: systemFiles.filter((f) => f.name !== name) })}
            >
              {name} <X />
            </button>
          ))}
        </div>
      )}
    </div>
  );
}
