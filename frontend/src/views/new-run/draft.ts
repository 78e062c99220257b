/** The form's state, and the plan that it stands for. */

import { isInstalled, sameModel } from "@/api/models";
import type { JudgeInput, ModelInfo, ModelList, PlanInput } from "@/api/schema";
import type { Entered } from "./entrants";
import { oncePerFile, type SystemFile } from "./systemFiles";

export type OwnPrompt = { key: number; prompt: string; expected: string };

export type Draft = {
  entrants: Entered[];
  /** Offered beside the listed models, whether ticked or not. */
  added: Entered[];
  /** What the endpoint listed. */
  served: ModelInfo[];
  runtime: NonNullable<PlanInput["runtime"]> | "endpoint";
  endpoint: string;
  work: "suite" | "prompts" | "speed" | "sweep";
  suites: string[];
  severalSuites: boolean;
  systemFiles: SystemFile[];
  reference: string;
  prompts: OwnPrompt[];
  judge: JudgeInput;
  judged: boolean;
  mode: NonNullable<PlanInput["mode"]>;
  pick: NonNullable<PlanInput["pick"]>;
  untilSure: boolean;
  cache: boolean;
} & Record<NumberName, string>;

export type NumberName =
  | "maxCtx"
  | "maxWait"
  | "budgetMinutes"
  | "patience"
  | "maxReplyWait"
  | "repeat"
  | "within"
  | "minQuality"
  | "minTps"
  | "maxMemoryGb"
  | "maxTokens"
  | "thinkingTokens"
  | "slots";

export type Section = { draft: Draft; change: (changes: Partial<Draft>) => void };

const PICKED_AT_FIRST = 3;
export const LOGGED = "logged";

/** Starts with nothing to download, so that one click holds no surprise. */
export function firstDraft(list: ModelList, judge: JudgeInput): Draft {
  const judgeModel = judge.model ?? "";
  const usable = list.models
    .filter(({ chat, fit }) => chat && fit !== "too_large")
    .toSorted((a, b) => (a.model.size_bytes ?? 0) - (b.model.size_bytes ?? 0))
    .map(({ model }) => model.name);
  const rivals = usable.filter((name) => !sameModel(name, judgeModel));
  return {
    entrants: (rivals.length > 1 ? rivals : usable).slice(0, PICKED_AT_FIRST),
    added: [],
    served: [],
    runtime: "auto",
    endpoint: "",
    work: "suite",
    suites: ["quick"],
    severalSuites: false,
    systemFiles: [],
    reference: "",
    within: "",
    prompts: [{ key: 0, prompt: "", expected: "" }],
    judge,
    judged: Boolean(judge.endpoint) || isInstalled(list, judgeModel),
    mode: "auto",
    pick: "answers",
    untilSure: false,
    cache: true,
    maxCtx: "",
    maxWait: "",
    budgetMinutes: "",
    patience: "",
    maxReplyWait: "",
    repeat: "",
    minQuality: "",
    minTps: "",
    maxMemoryGb: "",
    maxTokens: "",
    thinkingTokens: "",
    slots: "",
  };
}

export const answersCases = ({ work }: Draft) => work === "suite" || work === "prompts";

export const endpointOf = (draft: Draft) =>
  draft.runtime === "endpoint" ? draft.endpoint : undefined;

export const writtenPrompts = ({ prompts }: Draft) => prompts.filter(({ prompt }) => prompt.trim());

/** None, once its entrant has been taken out. */
export function referenceOf({ reference, entrants, systemFiles }: Draft) {
  const names = oncePerFile(entrants, systemFiles).map(({ name }) => name);
  return [LOGGED, ...names].find((name) => name === reference);
}

/** An empty field is left out, so that the server's default holds. */
const numberOf = (text: string, scale = 1) => (text ? Number(text) * scale : undefined);

export function planOf(draft: Draft): PlanInput {
  const common = {
    entrants: draft.entrants,
    runtime: draft.runtime === "endpoint" ? "auto" : draft.runtime,
    endpoint: endpointOf(draft),
    mode: draft.mode,
    needs: {
      min_quality: numberOf(draft.minQuality),
      patience_s: numberOf(draft.patience),
      max_wait_s: numberOf(draft.maxReplyWait),
      min_tps: numberOf(draft.minTps),
      max_memory_bytes: draft.maxMemoryGb ? Math.round(Number(draft.maxMemoryGb) * 1e9) : undefined,
    },
  };
  if (draft.work === "speed") return { ...common, judge: null, speed_only: true };
  if (draft.work === "sweep") {
    return {
      ...common,
      judge: null,
      sweep: { max_ctx: numberOf(draft.maxCtx), max_wait_s: numberOf(draft.maxWait) },
    };
  }
  const cases = writtenPrompts(draft).map(({ prompt, expected }, index) => ({
    id: String(index + 1),
    prompt,
    expected: expected.trim() || undefined,
  }));
  return {
    ...common,
    entrants: oncePerFile(draft.entrants, draft.systemFiles).map(({ entrant }) => entrant),
    suite: draft.work === "suite" ? draft.suites : { name: "own prompts", cases },
    reference: referenceOf(draft),
    within: referenceOf(draft) ? numberOf(draft.within) : undefined,
    judge: draft.judged ? draft.judge : null,
    pick: draft.pick,
    repeat: numberOf(draft.repeat),
    until_sure: draft.untilSure,
    cache: draft.cache,
    budget_s: numberOf(draft.budgetMinutes, 60),
    max_tokens: numberOf(draft.maxTokens),
    thinking_tokens: numberOf(draft.thinkingTokens),
    slots: numberOf(draft.slots),
  };
}
