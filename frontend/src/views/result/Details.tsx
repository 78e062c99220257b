import type { Counts, EntrantReport } from "@/api/schema";
import { describeModel } from "@/entrants/describe";
import { joined, milliseconds, number, points, seconds, whole } from "@/format";
import { Stacked } from "@/ui/Table";
import { EntrantTable } from "./EntrantTable";

const OUTLIERS: Partial<Record<keyof Counts, string>> = {
  failed: "failed",
  cut_off: "cut off",
  ran_out_thinking: "ran out while thinking",
  too_slow: "too slow",
  reused: "reused",
  starred: "starred",
};

export function Details({ entrants }: { entrants: readonly EntrantReport[] }) {
  const any = (field: keyof EntrantReport) => entrants.some((entrant) => entrant[field] !== null);
  return (
    <EntrantTable
      title="In detail"
      hint="How each entrant was served, and what its verdict rests on."
      entrants={entrants.filter(({ serving }) => serving)}
      columns={[
        {
          title: "Served as",
          kind: undefined,
          cell: ({ serving }) =>
            serving && (
              <Stacked
                below={joined(
                  serving.runtime,
                  serving.server_version,
                  !!serving.options.num_ctx && `ctx ${serving.options.num_ctx}`,
                )}
              >
                {describeModel(serving.model) || serving.model.name}
              </Stacked>
            ),
        },
        any("load_s") && { title: "Load", cell: ({ load_s }) => seconds(load_s) },
        any("first_answer_ms") && {
          title: "First answer",
          hint: "Time to the first token that is not thinking",
          cell: ({ first_answer_ms }) => milliseconds(first_answer_ms),
        },
        any("server_tps") && {
          title: "Server's TPS",
          hint: "By the server's own clock",
          cell: ({ server_tps }) => number(server_tps),
        },
        any("checks") && { title: "Checks", cell: ({ checks }) => points(checks) },
        any("judge") && { title: "Judge", cell: ({ judge }) => points(judge) },
        any("fit") && {
          title: "Fit",
          hint: "How well it suits this hardware, from 0 to 100",
          cell: ({ fit }) => points(fit),
        },
        any("global_score") && {
          title: "Global",
          hint: "30% fit and 70% Quality",
          cell: ({ global_score }) => points(global_score),
        },
        entrants.some(({ counts }) => counts.cases) && {
          title: "Graded",
          cell: ({ counts }) => <Graded counts={counts} />,
        },
      ]}
    />
  );
}

function Graded({ counts }: { counts: Counts }) {
  const outliers = Object.entries(OUTLIERS).flatMap(([field, words]) => {
    const count = counts[field as keyof Counts];
    return count ? (
      <div key={field}>
        {whole(count)} {words}
      </div>
    ) : (
      []
    );
  });
  return (
    <Stacked below={outliers}>
      {whole(counts.graded)} of {whole(counts.cases)}
    </Stacked>
  );
}
