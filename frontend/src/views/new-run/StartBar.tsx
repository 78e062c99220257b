import { Play } from "lucide-react";
import { type ApiError, api } from "@/api/client";
import { downloadSize, isInstalled } from "@/api/models";
import type { ModelList } from "@/api/schema";

import { counted, joined, size } from "@/format";
import { Problem } from "@/ui/Notice";
import { answersCases, type Draft, endpointOf, writtenPrompts } from "./draft";
import { modelOf, settingsOf } from "./entrants";
import { openCases } from "./suiteNames";
import { oncePerFile } from "./systemFiles";

type Props = {
  draft: Draft;
  list: ModelList;
  start: { isPending: boolean; error: { detail: string } | null };
};

export function StartBar({ draft, list, start }: Props) {
  const suites = api.useQuery("get", "/api/suites").data;
  const earlier = api.useQuery("get", "/api/runs", { params: { query: { own: true, limit: 1 } } });
  const isFirst = earlier.data?.total === 0 && draft.runtime !== "endpoint";
  const prompts = writtenPrompts(draft);
  const open = {
    suite: openCases(suites ?? [], draft.suites),
    prompts: prompts.filter(({ expected }) => !expected.trim()).length,
    speed: 0,
    sweep: 0,
  }[draft.work];
  const work = {
    suite: `${draft.suites.length > 1 ? "suites" : "suite"} ${draft.suites.join(", ")}`,
    prompts: counted(prompts.length, "prompt"),
    speed: "speed only",
    sweep: "context sweep",
  }[draft.work];
  const judged = draft.judged && answersCases(draft) && (open > 0 || !!draft.judge.all_cases);
  const lack = !draft.entrants.length
    ? "Pick at least one model"
    : draft.work === "suite"
      ? !draft.suites.length && "Pick at least one suite"
      : draft.work === "prompts" && !prompts.length && "Write at least one prompt";
  const entered = oncePerFile(draft.entrants, answersCases(draft) ? draft.systemFiles : []);

  return (
    <div className="card pinned">
      <Problem error={start.error && pointed(start.error as ApiError, entered)} />
      <div className="row">
        <div className="grow" role="status">
          <strong>
            {lack ||
              joined(
                counted(entered.length, "entrant"),
                work,
                judged && `judged by ${draft.judge.model}`,
              )}
          </strong>
          {!lack && (
            <p className="muted small">
              {describeDownloads(draft, list, judged)}{" "}
              {isFirst &&
                "A first run also fetches Ollama or its Docker image, if that is missing. "}
              {open > 0 &&
                !judged &&
                `With no judge, ${counted(open, "open case")} will have no grade.`}
            </p>
          )}
        </div>
        <button type="submit" className="button primary" disabled={!!lack || start.isPending}>
          <Play /> Start run
        </button>
      </div>
    </div>
  );
}

/** Says which entrant a refusal is about. */
function pointed({ detail, place: [field, index] }: ApiError, entered: { name: string }[]) {
  const entrant = field === "entrants" && entered[Number(index)];
  return { detail: entrant ? `In ${entrant.name}, ${detail}` : detail };
}

function describeDownloads(draft: Draft, list: ModelList, judged: boolean): string {
  if (endpointOf(draft) !== undefined) return "";
  const certain = new Set<string>();
  const possible = new Set<string>();
  for (const entrant of draft.entrants) {
    const settings = settingsOf(entrant);
    if (settings.endpoint) continue;
    if (settings.ollama) possible.add("the version of Ollama that a variant names");
    if (settings.quant) possible.add(`another quantization of ${modelOf(entrant)}`);
    else certain.add(modelOf(entrant));
  }
  if (judged && !draft.judge.endpoint && draft.judge.model) certain.add(draft.judge.model);

  const missing = [...certain]
    .filter((name) => !isInstalled(list, name))
    .map((name) =>
      downloadSize(list, name) ? `${name} (${size(downloadSize(list, name))})` : name,
    );
  const sentences = [
    missing.length > 0 && `Downloads ${missing.join(", ")} first.`,
    possible.size > 0 && `May download ${[...possible].join(", ")}.`,
  ];
  return sentences.filter(Boolean).join(" ") || "No model needs downloading.";
}
