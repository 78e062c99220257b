import type { Board, Result } from "@/api/schema";
import { counted, joined } from "@/format";

export const facetUrl = (of: "models" | "hardware", name: string) =>
  `/leaderboard/${of}?${new URLSearchParams({ name })}`;

/** A run's id holds no slash, so the first one divides it from the entrant's name. */
export const resultKey = ({ run_id, name }: Result) => `${run_id}/${name}`;

export const sideBySideUrl = (keys: readonly string[]) =>
  `/leaderboard/side-by-side?${new URLSearchParams(keys.map((key) => ["pick", key]))}`;

export const describeBoard = ({ suite, cases, judge, max_tokens }: Board) =>
  suite === null
    ? "Speed only"
    : joined(
        suite,
        counted(cases, "case"),
        judge ? `judged by ${judge}` : "checks only",
        `${max_tokens} tokens`,
      );
