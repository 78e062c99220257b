import { Eye, Trash2, Upload } from "lucide-react";
import { useState } from "react";
import { api, refresh } from "@/api/client";
import { counted, heading, joined, whole } from "@/format";
import { Confirm } from "@/ui/Confirm";
import { Dialog } from "@/ui/Dialog";
import { Checkbox, SelectField } from "@/ui/Field";
import { Loaded } from "@/ui/States";
import { Choice } from "./Choice";
import type { Section } from "./draft";
import { SuiteCases } from "./SuiteCases";
import { SuiteUpload } from "./SuiteUpload";
import { chosenOf, partsOf } from "./suiteNames";

type Open = { dialog: "upload" } | { dialog: "view" | "delete"; name: string };

export function SuiteChoice({ draft, change }: Section) {
  const suites = api.useQuery("get", "/api/suites");
  const [open, setOpen] = useState<Open>();
  const close = () => setOpen(undefined);
  const chosen = (name: string) => {
    const entry = suites.data?.find((each) => each.name === name);
    return entry && chosenOf(entry, draft.suites);
  };
  const without = (name: string) =>
    draft.suites.filter((each) => each !== name && each !== chosen(name));
  const divisible = suites.data?.filter((entry) => chosen(entry.name) && partsOf(entry).length > 1);
  const choose = (name: string) =>
    change({ suites: [...(draft.severalSuites ? without(name) : []), name] });

  return (
    <>
      <Loaded query={suites}>
        {(entries) => (
          <fieldset className="choices" aria-label="Suites">
            {entries.map(({ name, built_in, description, cases, checked }) => (
              <Choice
                key={name}
                type={draft.severalSuites ? "checkbox" : "radio"}
                name="suite"
                title={name}
                checked={!!chosen(name)}
                onChange={({ target }) =>
                  target.checked ? choose(name) : change({ suites: without(name) })
                }
                note={description ?? joined(counted(cases, "case"), `${whole(checked)} checked`)}
                actions={
                  <>
                    <button
                      type="button"
                      className="button quiet icon"
                      title="See its cases"
                      aria-label={`See the cases of ${name}`}
                      onClick={() => setOpen({ dialog: "view", name })}
                    >
                      <Eye />
                    </button>
                    {!built_in && (
                      <button
                        type="button"
                        className="button quiet icon"
                        title="Delete"
                        aria-label={`Delete ${name}`}
                        onClick={() => setOpen({ dialog: "delete", name })}
                      >
                        <Trash2 />
                      </button>
                    )}
                  </>
                }
              />
            ))}
          </fieldset>
        )}
      </Loaded>
      {!!divisible?.length && (
        <div className="columns narrow">
          {divisible.map((entry) => (
            <SelectField
              key={entry.name}
              label={`Category of ${entry.name}`}
              value={chosen(entry.name) ?? entry.name}
              onChange={(name) => change({ suites: [...without(entry.name), name] })}
              options={Object.fromEntries([
                [entry.name, "All"],
                ...partsOf(entry).map(({ name, category }) => [name, heading(category)]),
              ])}
            />
          ))}
        </div>
      )}
      <Checkbox
        label="Several suites"
        hint="Each gets a pick of its own, besides the overall one."
        value={draft.severalSuites}
        onChange={(severalSuites) => change({ severalSuites, suites: draft.suites.slice(0, 1) })}
      />
      <div className="row">
        <button type="button" className="button" onClick={() => setOpen({ dialog: "upload" })}>
          <Upload /> Upload a suite
        </button>
        <span className="field-hint">A spreadsheet with a column of prompts is enough.</span>
      </div>
      {open?.dialog === "upload" && <SuiteUpload onSaved={choose} onClose={close} />}
      {open?.dialog === "view" && <SuiteView name={open.name} onClose={close} />}
      {open?.dialog === "delete" && (
        <SuiteDelete
          name={open.name}
          onDeleted={() =>
            change({ suites: without(open.name).length ? without(open.name) : ["quick"] })
          }
          onClose={close}
        />
      )}
    </>
  );
}

type Props = { name: string; onClose: () => void };

function SuiteView({ name, onClose }: Props) {
  const suite = api.useQuery("get", "/api/suites/{name}", { params: { path: { name } } });
  return (
    <Dialog wide title={name} onClose={onClose}>
      <Loaded query={suite}>{(preview) => <SuiteCases preview={preview} />}</Loaded>
    </Dialog>
  );
}

function SuiteDelete({ name, onDeleted, onClose }: Props & { onDeleted: () => void }) {
  const remove = api.useMutation("delete", "/api/suites/{name}", {
    async onSuccess() {
      onDeleted();
      await refresh("/api/suites");
      onClose();
    },
  });
  return (
    <Confirm
      title={`Delete ${name}?`}
      verb="Delete"
      mutation={remove}
      onConfirm={() => remove.mutate({ params: { path: { name } } })}
      onClose={onClose}
    >
      Runs that used it keep their own copy.
    </Confirm>
  );
}
