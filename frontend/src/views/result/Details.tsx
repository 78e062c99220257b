import type { EntrantReport } from "@/api/schema";
import { metricColumns } from "@/entrants/columns";
import { describeModel } from "@/entrants/describe";
import { joined, whole } from "@/format";
import { ENTRANT, read, shownIn } from "@/metrics";
import { Stacked } from "@/ui/Table";
import { EntrantTable } from "./EntrantTable";

const OUTLIERS = shownIn("counts").filter(({ format }) => format === "count");

export function Details({ entrants }: { entrants: readonly EntrantReport[] }) {
  return (
    <>
      <EntrantTable
        title="Speed in detail"
        hint="How each entrant was served, and how it suits this machine."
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
          ...metricColumns(shownIn("speed"), entrants),
        ]}
      />
      <EntrantTable
        title="Answers in detail"
        hint="What Quality and the verdict rest on."
        entrants={entrants.filter(({ counts }) => counts.cases)}
        columns={[
          ...metricColumns(shownIn("answers"), entrants),
          {
            title: ENTRANT["counts.graded"].label,
            cell: (entrant) => <Graded entrant={entrant} />,
          },
        ]}
      />
    </>
  );
}

function Graded({ entrant }: { entrant: EntrantReport }) {
  const outliers = OUTLIERS.flatMap(({ key, label, meaning }) => {
    const count = read(entrant, key);
    return count ? (
      <div key={key} title={meaning}>
        {whole(count)} {label.toLowerCase()}
      </div>
    ) : (
      []
    );
  });
  return (
    <Stacked below={outliers}>
      {whole(entrant.counts.graded)} of {whole(entrant.counts.cases)}
    </Stacked>
  );
}
