import type { Standing } from "@/api/schema";
import { joined, moment } from "@/format";
import { Badge } from "@/ui/Badge";
import { Card } from "@/ui/Card";
import { Stacked, Table } from "@/ui/Table";

export function Standings({ standings }: { standings: readonly Standing[] }) {
  return (
    <Card
      title="How each judge stands"
      hint="A judge is tested at its first use. Only a saved check changes its standing."
    >
      {standings.length === 0 ? (
        <p className="muted">No judge has been tested yet.</p>
      ) : (
        <Table
          label="Standings"
          rows={standings}
          rowKey={({ at }) => at}
          columns={[
            {
              title: "Judge",
              kind: "wide",
              cell: ({ judge }) => (
                <Stacked below={joined(judge.endpoint, !!judge.prompt && "with your own prompt")}>
                  {judge.model}
                </Stacked>
              ),
            },
            {
              title: "Standing",
              cell: ({ audit }) => (
                <Badge tone={audit.trusted ? "good" : "warn"}>
                  {audit.trusted ? "Counts in Quality" : "Left out of Quality"}
                </Badge>
              ),
            },
            {
              title: "Pairs right",
              cell: ({ audit }) => (
                <Stacked below={audit.source}>
                  {audit.right} of {audit.pairs}
                </Stacked>
              ),
            },
            { title: "Tested", cell: ({ at }) => moment(at) },
          ]}
        />
      )}
    </Card>
  );
}
