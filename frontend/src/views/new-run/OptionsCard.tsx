import { useSystem } from "@/api/system";
import { Card } from "@/ui/Card";
import { Facts } from "@/ui/Facts";
import { Checkbox, NumberField, SelectField } from "@/ui/Field";
import { answersCases, type NumberName, type Section } from "./draft";
import { ReferenceFields, SystemFilesField } from "./ReplayFields";

const MODES = { auto: "Automatic", sequential: "One at a time", parallel: "Side by side" };
const PICKS = { answers: "Good answers, soon enough", score: "Score" };
const RUNTIMES = { auto: "Automatic", docker: "Docker containers", process: "Plain processes" };

export function OptionsCard({ draft, change }: Section) {
  const findings = useSystem().data?.findings;
  const bind = (name: NumberName) => ({
    value: draft[name],
    onChange: (value: string) => change({ [name]: value }),
  });
  return (
    <Card title="Options">
      <div className="columns narrow">
        <SelectField
          label="Mode"
          options={MODES}
          value={draft.mode}
          onChange={(mode) => change({ mode })}
        />
        {draft.runtime !== "endpoint" && (
          <SelectField
            label="Runtime"
            options={RUNTIMES}
            value={draft.runtime}
            onChange={(runtime) => change({ runtime })}
          />
        )}
      </div>
      {answersCases(draft) && (
        <>
          <div className="columns narrow">
            <SelectField
              label="Pick by"
              options={PICKS}
              value={draft.pick}
              onChange={(pick) => change({ pick })}
            />
            <NumberField
              label="Patience, in seconds"
              hint="A longer wait weighs more against Quality."
              placeholder="5"
              {...bind("patience")}
            />
          </div>
          <ReferenceFields draft={draft} change={change} />
          <SystemFilesField draft={draft} change={change} />
          <Checkbox
            label="Stop when sure"
            hint="Asks in rounds, and drops the entrants that cannot win."
            value={draft.untilSure}
            onChange={(untilSure) => change({ untilSure })}
          />
          <Checkbox
            label="Reuse earlier answers"
            hint="Where model, settings and prompt are the same. Timings are always fresh."
            value={draft.cache}
            onChange={(cache) => change({ cache })}
          />
          <details>
            <summary>Time and token limits</summary>
            <div className="columns narrow">
              <NumberField
                label="Time budget, in minutes"
                max={30 * 24 * 60}
                placeholder="None"
                {...bind("budgetMinutes")}
              />
              <NumberField
                label="Tokens per answer"
                min={1}
                step={1}
                placeholder="As needed"
                {...bind("maxTokens")}
              />
              <NumberField
                label="Extra tokens for thinking"
                step={1}
                placeholder="As needed"
                {...bind("thinkingTokens")}
              />
              <NumberField
                label="Answers at once"
                min={1}
                step={1}
                placeholder="What fits"
                {...bind("slots")}
              />
              <NumberField
                label="Answers to each case"
                min={1}
                max={100}
                step={1}
                placeholder="1"
                {...bind("repeat")}
              />
            </div>
          </details>
        </>
      )}
      {draft.work !== "sweep" && (
        <details>
          <summary>What a model needs to be recommended</summary>
          <div className="columns narrow">
            {answersCases(draft) && (
              <NumberField
                label="Least Quality"
                max={100}
                placeholder="50"
                {...bind("minQuality")}
              />
            )}
            {answersCases(draft) && (
              <NumberField
                label="Longest wait for a reply, in seconds"
                placeholder="Any"
                {...bind("maxReplyWait")}
              />
            )}
            <NumberField label="Least tokens per second" placeholder="Any" {...bind("minTps")} />
            <NumberField label="Most memory, in GB" placeholder="Any" {...bind("maxMemoryGb")} />
          </div>
        </details>
      )}
      {draft.runtime !== "endpoint" && findings && (
        <details>
          <summary>How models are served here</summary>
          <Facts facts={Object.fromEntries(findings.map(({ name, detail }) => [name, detail]))} />
        </details>
      )}
    </Card>
  );
}
