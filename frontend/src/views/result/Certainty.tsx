import type { EntrantReport, Lead } from "@/api/schema";
import { EntrantName } from "@/entrants/EntrantName";
import { counted, joined, points, rate } from "@/format";
import { Badge } from "@/ui/Badge";
import { Card } from "@/ui/Card";
import { QualityBars } from "./QualityBars";

const SHOWN_AT_FIRST = 3;

export function Certainty({
  entrants,
  leads,
}: {
  entrants: readonly EntrantReport[];
  leads: Lead[];
}) {
  const [first, rest] = [leads.slice(0, SHOWN_AT_FIRST), leads.slice(SHOWN_AT_FIRST)];
  return (
    <Card
      title="How sure is it?"
      hint="Quality with its 95% interval. Rivals are compared case by case."
    >
      <QualityBars entrants={entrants} />
      {first.length > 0 && <Leads leads={first} />}
      {rest.length > 0 && (
        <details className="small">
          <summary>{counted(rest.length, "more comparison")}</summary>
          <Leads leads={rest} />
        </details>
      )}
    </Card>
  );
}

function Leads({ leads }: { leads: Lead[] }) {
  return (
    <ul className="plain-list leads small">
      {leads.map((lead) => (
        <li key={`${lead.measure} ${lead.leader} ${lead.other}`}>
          <div>
            <EntrantName name={lead.leader} /> <span className="muted">against</span>{" "}
            <EntrantName name={lead.other} />
          </div>
          <Badge tone={lead.clear ? "good" : "warn"}>
            {lead.clear ? "Clearly better" : "Not proven"}
          </Badge>
          <p className="muted">{describeLead(lead)}</p>
        </li>
      ))}
    </ul>
  );
}

function describeLead({ measure, difference, cases, p_value, more_cases }: Lead) {
  const gap = {
    tps: rate(difference),
    score: `${points(difference)} Score`,
    pick: `${points(difference)} Quality, tested against the wait`,
    quality: `${points(difference)} Quality`,
  }[measure];
  return joined(
    difference < 0 ? gap : `+${gap}`,
    measure !== "tps" && counted(cases, "case"),
    p_value < 0.001 ? "p < 0.001" : `p = ${p_value.toFixed(3)}`,
    more_cases !== null && `about ${counted(more_cases, "more case")} would settle it`,
  );
}
