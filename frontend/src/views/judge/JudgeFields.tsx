import { downloadSize, isInstalled, useModels } from "@/api/models";
import type { JudgeInput } from "@/api/schema";
import { size } from "@/format";
import { Checkbox, TextArea, TextField } from "@/ui/Field";
import { SuggestField } from "@/ui/SuggestField";

type Props = {
  judge: JudgeInput;
  defaultPrompt: string;
  runEndpoint?: string | null;
  promptOpen?: boolean;
  onChange: (judge: JudgeInput) => void;
};

export function JudgeFields({ judge, defaultPrompt, runEndpoint, promptOpen, onChange }: Props) {
  const list = useModels().data;
  const model = judge.model ?? "";
  const missing = list && model && !judge.endpoint && !runEndpoint && !isInstalled(list, model);
  const download = list && downloadSize(list, model);
  const set = (changes: Partial<JudgeInput>) => onChange({ ...judge, ...changes });

  return (
    <>
      <div className="columns narrow">
        <SuggestField
          label="Judge model"
          required
          value={model}
          onChange={(name) => set({ model: name.trim(), demo: false })}
          suggestions={list?.models.filter(({ chat }) => chat).map((each) => each.model.name) ?? []}
          hint={
            missing &&
            `Not installed: it is downloaded first${download ? ` (${size(download)})` : ""}.`
          }
        />
        <TextField
          label="Judge endpoint"
          type="url"
          placeholder={runEndpoint || "None: bakeoff starts it"}
          value={judge.endpoint ?? ""}
          onChange={(endpoint) => set({ endpoint: endpoint || null })}
        />
      </div>
      <Checkbox
        label="Also mark the cases that have checks"
        hint="A check's result still stands."
        value={!!judge.all_cases}
        onChange={(all_cases) => set({ all_cases })}
      />
      <details open={promptOpen}>
        <summary>Edit the judge's prompt{judge.prompt != null && " (changed)"}</summary>
        <div className="stack tight">
          <TextArea
            label="Judge prompt"
            className="code"
            rows={6}
            required
            value={judge.prompt ?? defaultPrompt}
            onChange={(prompt) => set({ prompt: prompt === defaultPrompt ? null : prompt })}
          />
          <div className="row">
            <button
              type="button"
              className="button"
              disabled={judge.prompt == null}
              onClick={() => set({ prompt: null })}
            >
              Restore the default prompt
            </button>
          </div>
        </div>
      </details>
    </>
  );
}
