import { useState } from "react";
import { api, refresh, upload } from "@/api/client";
import { Dialog } from "@/ui/Dialog";
import { Checkbox, FileField, TextArea, TextField } from "@/ui/Field";
import { Form } from "@/ui/Form";
import { Problem } from "@/ui/Notice";
import { Loading } from "@/ui/States";
import { useDelayed } from "@/useDelayed";
import { ColumnPickers, NO_PICKS, type Picks } from "./ColumnPickers";
import { SuiteCases } from "./SuiteCases";

type Source = { file?: File; template: string; picks: Picks };

function formOf(file: File, { template, picks }: Source) {
  // Punctuation in a column's name does not matter to the server.
  const fields = picks.fields.map((name) => name.replaceAll(",", " ")).join(",");
  return { file, template, ...picks, fields };
}

export function SuiteUpload({
  onSaved,
  onClose,
}: {
  onSaved: (name: string) => void;
  onClose: () => void;
}) {
  const [source, setSource] = useState<Source>({ template: "", picks: NO_PICKS });
  const [name, setName] = useState("");
  const [replace, setReplace] = useState(false);
  const suites = api.useQuery("get", "/api/suites").data;
  const columns = api.useMutation("post", "/api/suites/columns");
  const preview = api.useMutation("post", "/api/suites/preview");
  const save = api.useMutation("post", "/api/suites", {
    async onSuccess({ suite }) {
      await refresh("/api/suites");
      onSaved(suite.name);
      onClose();
    },
  });

  function read(next: Source) {
    setSource(next);
    save.reset();
    if (next.file) preview.mutate(upload(formOf(next.file, next)));
    else preview.reset();
  }

  function choose(file?: File) {
    read({ ...source, file, picks: NO_PICKS });
    if (file) columns.mutate(upload({ file }));
    else columns.reset();
  }

  const [template, setTemplate] = useDelayed(source.template, (text) =>
    read({ ...source, template: text }),
  );
  const savedAs = name.trim() || preview.data?.suite.name;
  const taken = suites?.some((suite) => suite.name === savedAs && !suite.built_in);

  return (
    <Dialog wide title="Upload a suite" onClose={onClose}>
      <Form
        onSubmit={() =>
          source.file &&
          save.mutate(
            upload({
              ...formOf(source.file, { ...source, template }),
              name,
              replace: String(replace),
            }),
          )
        }
      >
        <div className="columns">
          <FileField
            label="File"
            onChange={choose}
            hint="CSV, TSV, xlsx, Parquet, JSON, JSONL, YAML, a log of requests, or text with a prompt a line. Columns such as “prompt” and “expected” are found by name."
          />
          <TextField
            label="Name"
            maxLength={100}
            placeholder={preview.data?.suite.name ?? "The file's name"}
            value={name}
            onChange={setName}
          />
        </div>
        {columns.data && columns.data.length > 1 && (
          <ColumnPickers
            names={columns.data}
            picks={source.picks}
            onChange={(picks) => read({ ...source, picks })}
          />
        )}
        <details>
          <summary>Build each prompt from a template</summary>
          <TextArea
            label="Template"
            rows={2}
            placeholder="Translate to French: {{text}}"
            hint="A name in double braces stands for that column."
            value={template}
            onChange={setTemplate}
          />
        </details>
        <Problem error={preview.error ?? save.error} />
        <div className="row">
          <button
            type="submit"
            className="button primary"
            disabled={!preview.data || save.isPending}
          >
            Save and use it
          </button>
          {taken && (
            <Checkbox
              label={`Replace the saved ${savedAs}`}
              value={replace}
              onChange={setReplace}
            />
          )}
        </div>
      </Form>
      {preview.isPending && <Loading label="Reading the file" />}
      {preview.data && <SuiteCases preview={preview.data} />}
    </Dialog>
  );
}
