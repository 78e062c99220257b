import { isInstalled } from "@/api/models";
import type { ModelList } from "@/api/schema";
import { Card } from "@/ui/Card";
import { Checkbox } from "@/ui/Field";
import { JudgeFields } from "@/views/judge/JudgeFields";
import { endpointOf, type Section } from "./draft";

type Props = Section & { list: ModelList; defaultPrompt: string };

export function JudgeChoice({ draft, change, list, defaultPrompt }: Props) {
  const { judge, judged } = draft;
  const missing = !judge.endpoint && !endpointOf(draft) && !isInstalled(list, judge.model ?? "");
  return (
    <Card title="Judge" hint="A model that marks the answers that no check can grade.">
      <Checkbox
        label="Use a judge"
        hint={
          !judged &&
          missing &&
          `Off, since ${judge.model} is not installed. Tick it to download that, or to choose another.`
        }
        value={judged}
        onChange={(on) => change({ judged: on })}
      />
      {judged && (
        <JudgeFields
          judge={judge}
          defaultPrompt={defaultPrompt}
          runEndpoint={endpointOf(draft)}
          onChange={(edited) => change({ judge: edited })}
        />
      )}
    </Card>
  );
}
