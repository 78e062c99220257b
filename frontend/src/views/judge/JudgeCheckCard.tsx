import { useEffect, useState } from "react";
import { api, refresh, upload } from "@/api/client";
import type { JudgeCheck, JudgeInput } from "@/api/schema";
import { counted } from "@/format";
import { Bar } from "@/ui/Bar";
import { Card } from "@/ui/Card";
import { Checkbox, FileField } from "@/ui/Field";
import { Notice, Problem } from "@/ui/Notice";
import { Audit } from "./Audit";

export function JudgeCheckCard({ judge }: { judge: JudgeInput }) {
  const check = api.useQuery("get", "/api/judge/check", undefined, {
    refetchInterval: ({ state }) => state.data?.state === "running" && 1000,
  });
  const reread = { onSuccess: () => refresh("/api/judge/check") };
  const start = api.useMutation("post", "/api/judge/check", reread);
  const cancel = api.useMutation("delete", "/api/judge/check", reread);
  const pairs = api.useMutation("post", "/api/judge/pairs");
  const [save, setSave] = useState(false);
  const saved = check.data?.state === "done" && check.data.save;
  useEffect(() => {
    if (saved) refresh("/api/judge");
  }, [saved]);

  return (
    <Card
      title="Can it be trusted?"
      hint="A judge is measured on pairs of answers where the better one is known."
    >
      <FileField
        label="Your own pairs (optional)"
        onChange={(file) => (file ? pairs.mutate(upload({ file })) : pairs.reset())}
        hint={
          pairs.data
            ? `${counted(pairs.data.length, "pair")} read.`
            : "A file in LLMBar's format. Without one, the built-in, model-labelled set is used."
        }
      />
      <Checkbox
        label="Let later runs go by the result"
        hint="Needs 30 pairs or more. Otherwise the check changes nothing."
        value={save}
        onChange={setSave}
      />
      <Problem error={pairs.error ?? start.error ?? cancel.error ?? check.error} />
      <div className="row">
        {check.data?.state === "running" ? (
          <button
            type="button"
            className="button"
            disabled={cancel.isPending}
            onClick={() => cancel.mutate({})}
          >
            Cancel the check
          </button>
        ) : (
          <button
            type="button"
            className="button"
            disabled={start.isPending || pairs.isPending || pairs.isError}
            onClick={() => start.mutate({ body: { judge, pairs: pairs.data, save } })}
          >
            Check this judge
          </button>
        )}
      </div>
      {check.data && <Outcome check={check.data} />}
    </Card>
  );
}

function Outcome({ check }: { check: JudgeCheck }) {
  const { state, judge, audit, error, judged, pairs, save } = check;
  if (state === "running") {
    return (
      <div className="stack tight">
        <p className="muted figure">
          {judged
            ? `${judge.model}: ${judged} of ${counted(pairs, "pair")}`
            : `Waiting for the machine, then loading ${judge.model}…`}
        </p>
        <Bar label="Pairs judged" share={judged / pairs} />
      </div>
    );
  }
  if (!audit)
    return (
      <Notice tone={error ? "bad" : "neutral"} role="status">
        {error ?? "The check was cancelled."}
      </Notice>
    );
  return (
    <>
      <Notice tone={audit.trusted ? "good" : "warn"} role="status">
        <strong>{judge.model}</strong>{" "}
        {audit.trusted
          ? "tells good answers from bad ones."
          : "did no better than luck might. Try more pairs, or a larger judge."}{" "}
        {save ? "Later runs go by this." : "Its standing is unchanged."}
      </Notice>
      <Audit audit={audit} />
    </>
  );
}
