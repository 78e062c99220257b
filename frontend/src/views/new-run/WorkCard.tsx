import { Card } from "@/ui/Card";
import { NumberField } from "@/ui/Field";
import { Segments } from "@/ui/Segments";
import type { Section } from "./draft";
import { OwnPrompts } from "./OwnPrompts";
import { SuiteChoice } from "./SuiteChoice";

const WORKS = {
  suite: "Suite",
  prompts: "Own prompts",
  speed: "Speed only",
  sweep: "Context sweep",
};

const HINTS = {
  suite: "A built-in suite, or your own file of prompts.",
  prompts: "With an expected answer a prompt is checked; without one, the judge marks it.",
  speed: "Only load time, TTFT, TPS and memory. No Quality, so no Score.",
  sweep: "Steps up the prompt's length to find the largest context that is still fast and right.",
};

export function WorkCard({ draft, change }: Section) {
  return (
    <Card
      title="What to ask"
      hint={HINTS[draft.work]}
      actions={
        <Segments
          label="What to ask"
          options={WORKS}
          value={draft.work}
          onChange={(work) => change({ work })}
        />
      }
    >
      {draft.work === "suite" && <SuiteChoice draft={draft} change={change} />}
      {draft.work === "prompts" && <OwnPrompts draft={draft} change={change} />}
      {draft.work === "sweep" && (
        <div className="columns narrow">
          <NumberField
            label="Largest context"
            min={512}
            step={1}
            placeholder="The trained length"
            value={draft.maxCtx}
            onChange={(maxCtx) => change({ maxCtx })}
          />
          <NumberField
            label="Longest wait for a first token, in seconds"
            placeholder="60"
            value={draft.maxWait}
            onChange={(maxWait) => change({ maxWait })}
          />
        </div>
      )}
    </Card>
  );
}
