import { useState } from "react";
import { api, refresh, upload } from "@/api/client";
import { Dialog } from "@/ui/Dialog";
import { Checkbox, FileField, TextArea, TextField } from "@/ui/Field";
import { Form } from "@/ui/Form";
import { Problem } from "@/ui/Notice";
import { Loading } from "@/ui/States";
import { useDelayed } from "@/useDelayed";
import { SuiteCases } from "./SuiteCases";

export function SuiteUpload({
  onSaved,
  onClose,
}: {
  onSaved: (name: string) => void;
  onClose: () => void;
}) {
  const [source, setSource] = useState<{ file?: File; template: string }>({ template: "" });
  const [name, setName] = useState("");
  const [replace, setReplace] = useState(false);
  const suites = api.useQuery("get", "/api/suites").data;
  const preview = api.useMutation("post", "/api/suites/preview");
  const save = api.useMutation("post", "/api/suites", {
    async onSuccess({ suite }) {
      await refresh("/api/suites");
      onSaved(suite.name);
      onClose();
    },
  });

  function read({ file, template }: typeof source) {
    setSource({ file, template });
    save.reset();
    if (file) preview.mutate(upload({ file, template }));
    else preview.reset();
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
          save.mutate(upload({ file: source.file, template, name, replace: String(replace) }))
        }
      >
        <div className="columns">
          <FileField
            label="File"
            onChange={(file) => read({ ...source, file })}
            hint="CSV, TSV, xlsx, JSON, JSONL, YAML, or text with a prompt a line. Columns such as “prompt” and “expected” are found by name."
          />
          <TextField
            label="Name"
            maxLength={100}
            placeholder={preview.data?.suite.name ?? "The file's name"}
            value={name}
            onChange={setName}
          />
        </div>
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
