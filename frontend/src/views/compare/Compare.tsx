import { ArrowLeftRight, GitCompareArrows } from "lucide-react";
import { api } from "@/api/client";
import type { Comparison } from "@/api/schema";
import { Entrants } from "@/entrants/EntrantName";
import { Card } from "@/ui/Card";
import { Notice } from "@/ui/Notice";
import { Page } from "@/ui/Page";
import { Prose } from "@/ui/Prose";
import { Empty, Loaded } from "@/ui/States";
import { useAddress } from "@/useAddress";
import { Changes } from "./Changes";
import { EntrantShifts } from "./EntrantShifts";
import { RunSelect } from "./RunSelect";

const NAMED_IN_SENTENCE = 2;

export default function Compare() {
  const { get, change } = useAddress();
  const [before, after] = [get("before"), get("after")];
  const chosen = Boolean(before && after);
  const comparison = api.useQuery(
    "get",
    "/api/compare",
    { params: { query: { before, after } } },
    { enabled: chosen },
  );

  return (
    <Page
      title="Compare"
      lead="What changed between two runs, and which differences are beyond noise."
    >
      <div className="card">
        <div className="row bottom">
          <RunSelect label="Before" value={before} onChange={(id) => change({ before: id })} />
          <button
            type="button"
            className="button icon"
            aria-label="Swap the runs"
            onClick={() => change({ before: after, after: before })}
          >
            <ArrowLeftRight />
          </button>
          <RunSelect label="After" value={after} onChange={(id) => change({ after: id })} />
        </div>
      </div>
      {chosen ? (
        <Loaded query={comparison}>{(data) => <Differences comparison={data} />}</Loaded>
      ) : (
        <Empty icon={GitCompareArrows} title="Choose two runs">
          Pick them above, or tick two in History.
        </Empty>
      )}
    </Page>
  );
}

function Differences({ comparison }: { comparison: Comparison }) {
  const { entrants, not_compared, notes, only_after } = comparison;
  return (
    <Entrants names={[...entrants.map(({ name }) => name), ...only_after]}>
      <Notice
        tone={comparison.regressed ? "bad" : not_compared.length ? "warn" : "good"}
        role="status"
      >
        <strong>
          <Prose text={comparison.sentence} />
        </strong>
        {!comparison.same_fingerprint && <p>The two runs differ in suite, models or settings.</p>}
        {not_compared.length > NAMED_IN_SENTENCE && (
          <p>
            <Prose text={`Not compared: ${not_compared.join("; ")}.`} />
          </p>
        )}
        {notes.map((note) => (
          <p key={note}>{note}</p>
        ))}
      </Notice>
      {comparison.changes.length > 0 && (
        <Card title="What changed">
          <Changes label="Changes to the run" changes={comparison.changes} />
        </Card>
      )}
      {entrants.map((entrant) => (
        <EntrantShifts key={entrant.name} entrant={entrant} after={comparison.after} />
      ))}
    </Entrants>
  );
}
