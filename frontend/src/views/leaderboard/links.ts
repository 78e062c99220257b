import type { Board, Result } from "@/api/schema";
import { counted, joined } from "@/format";

export const facetUrl = (of: "models" | "hardware", name: string) =>
  `/leaderboard/${of}?${new URLSearchParams({ name })}`;

/** A run's id holds no slash, so the first one divides it from the entrant's name. */
export const resultKey = ({ run_id, name }: Result) => `${run_id}/${name}`;

export const sideBySideUrl = (keys: readonly string[]) =>
  `/leaderboard/side-by-side?${new URLSearchParams(keys.map((key) => ["pick", key]))}`;

const describe = ({ suite, suite_hash, first_prompt, cases, judge, max_tokens, graders }: Board) =>
  suite === null
    ? "Speed only"
    : joined(
        suite_hash ? `${suite} #${suite_hash.slice(0, 6)}` : suite,
        first_prompt && `“${first_prompt}”`,
        counted(cases, "case"),
        judge ? `judged by ${judge}` : "checks only",
        `${max_tokens} tokens`,
        graders.length > 0 && `graders v${graders.join(" and v")}`,
      );

/** Boards also differ in what has no short name, such as the judge's prompt. */
export function describeBoard(board: Board, among: readonly Board[]) {
  const words = describe(board);
  const alike = among.some((other) => other.key !== board.key && describe(other) === words);
  return joined(words, alike && `board ${board.key.slice(0, 6)}`);
}
