import { Link } from "wouter";
import { api } from "@/api/client";
import { whole } from "@/format";
import { Loaded } from "@/ui/States";
import { Table } from "@/ui/Table";
import { facetUrl } from "./links";
import { NoResults } from "./NoResults";

const TITLES = { models: "Model", hardware: "Hardware" };

export function Facets({ of }: { of: keyof typeof TITLES }) {
  const facets = api.useQuery("get", `/api/leaderboard/${of}`);
  return (
    <Loaded query={facets}>
      {(rows) =>
        rows.length ? (
          <div className="card">
            <Table
              label={TITLES[of]}
              rows={rows}
              rowKey={({ name }) => name}
              columns={[
                {
                  title: TITLES[of],
                  kind: "wide",
                  cell: ({ name }) => <Link href={facetUrl(of, name)}>{name}</Link>,
                },
                { title: "Results", kind: "number", cell: ({ results }) => whole(results) },
              ]}
            />
          </div>
        ) : (
          <NoResults />
        )
      }
    </Loaded>
  );
}
