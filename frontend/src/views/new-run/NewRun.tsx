import { api } from "@/api/client";
import { useModels } from "@/api/models";
import type { JudgeSettings, ModelList } from "@/api/schema";
import { useSystem } from "@/api/system";
import { Form } from "@/ui/Form";
import { Notice } from "@/ui/Notice";
import { Page } from "@/ui/Page";
import { Prose } from "@/ui/Prose";
import { Loaded } from "@/ui/States";
import { useWatch } from "@/views/run/useWatch";
import { answersCases, type Draft, firstDraft, planOf } from "./draft";
import { EntrantsCard } from "./EntrantsCard";
import { JudgeChoice } from "./JudgeChoice";
import { OptionsCard } from "./OptionsCard";
import { ResetButton } from "./ResetButton";
import { StartBar } from "./StartBar";
import { useEdits } from "./useEdits";
import { WorkCard } from "./WorkCard";
import "./NewRun.css";

export function NewRun() {
  const models = useModels();
  const judge = api.useQuery("get", "/api/judge");
  const faults = useSystem().data?.findings.filter(({ ok }) => !ok);
  return (
    <Page title="New run" lead="Find out which model to run on this machine, for your prompts.">
      {faults?.map(({ name, detail, fix }) => (
        <Notice key={name} tone="warn">
          <strong>{name}:</strong> {detail}{" "}
          {fix && (
            <p className="muted">
              <Prose text={fix} />
            </p>
          )}
        </Notice>
      ))}
      <Loaded query={models}>
        {(list) => (
          <Loaded query={judge}>
            {(settings) => <PlanForm list={list} settings={settings} />}
          </Loaded>
        )}
      </Loaded>
    </Page>
  );
}

function PlanForm({ list, settings }: { list: ModelList; settings: JudgeSettings }) {
  // Only the edits are state, so the defaults follow a list of models that arrives fresher.
  const [edits, setEdits] = useEdits();
  const draft = { ...firstDraft(list, settings.judge), ...edits };
  const start = api.useMutation("post", "/api/runs", useWatch());
  const section = {
    draft,
    change: (changes: Partial<Draft>) => {
      if (start.isError) start.reset();
      setEdits((earlier) => ({ ...earlier, ...changes }));
    },
  };

  return (
    <Form
      onSubmit={() => start.mutate({ body: planOf(draft) })}
      onKeyDown={ignoreEnter}
      // The browser cannot point at a bad value inside a closed fold.
      onInvalid={(event) => (event.target as Element).closest("details")?.setAttribute("open", "")}
    >
      <EntrantsCard {...section} list={list} />
      <WorkCard {...section} />
      <div className="columns top">
        {answersCases(draft) && (
          <JudgeChoice {...section} list={list} defaultPrompt={settings.default_prompt} />
        )}
        <OptionsCard {...section} />
      </div>
      {Object.keys(edits).length > 0 && <ResetButton onReset={() => setEdits({})} />}
      <StartBar draft={draft} list={list} start={start} />
    </Form>
  );
}

/** Only its button starts a run. A dialog's keys come by here too, but belong to its own form. */
function ignoreEnter(event: React.KeyboardEvent<HTMLFormElement>) {
  const { key, target, currentTarget } = event;
  const isField = target instanceof HTMLInputElement || target instanceof HTMLSelectElement;
  if (key === "Enter" && isField && target.form === currentTarget) event.preventDefault();
}
