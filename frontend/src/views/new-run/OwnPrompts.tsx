import { Plus, X } from "lucide-react";
import { TextArea, TextField } from "@/ui/Field";
import type { OwnPrompt, Section } from "./draft";

export function OwnPrompts({ draft: { prompts }, change }: Section) {
  const edit = (key: number, changes: Partial<OwnPrompt>) =>
    change({ prompts: prompts.map((each) => (each.key === key ? { ...each, ...changes } : each)) });
  const add = () =>
    change({
      prompts: [...prompts, { key: (prompts.at(-1)?.key ?? 0) + 1, prompt: "", expected: "" }],
    });

  return (
    <>
      {prompts.map(({ key, prompt, expected }, index) => (
        <div key={key} className="own-prompt">
          <TextArea
            label={`Prompt ${index + 1}`}
            rows={2}
            autoFocus={key > 0 && !prompt}
            value={prompt}
            onChange={(text) => edit(key, { prompt: text })}
          />
          <TextField
            label={`Expected answer ${index + 1}`}
            placeholder="Optional"
            value={expected}
            onChange={(text) => edit(key, { expected: text })}
          />
          <button
            type="button"
            className="button quiet icon"
            aria-label={`Remove prompt ${index + 1}`}
            disabled={prompts.length === 1}
            onClick={() => change({ prompts: prompts.filter((each) => each.key !== key) })}
          >
            <X />
          </button>
        </div>
      ))}
      <div className="row">
        <button type="button" className="button" onClick={add}>
          <Plus /> Add a prompt
        </button>
      </div>
    </>
  );
}
