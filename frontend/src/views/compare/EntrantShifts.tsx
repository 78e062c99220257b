import { Link } from "wouter";
import type { EntrantComparison, Flip, Shift } from "@/api/schema";
import { EntrantName } from "@/entrants/EntrantName";
import { counted, type Format, milliseconds, points, rate, whole } from "@/format";
import { ENTRANT } from "@/metrics";
import { Badge, type Tone } from "@/ui/Badge";
import { Card } from "@/ui/Card";
import { Notice } from "@/ui/Notice";
import { Prose } from "@/ui/Prose";
import { Changes } from "./Changes";
import "./EntrantShifts.css";

const MEASURES: Record<Shift["measure"], [string, Format]> = {
  tps: [ENTRANT.tps.label, rate],
  ttft_ms: [ENTRANT.ttft_ms.label, milliseconds],
  quality: [ENTRANT.quality.label, points],
  usable_ctx: ["Usable context", whole],
};
const OUTCOMES: Record<Shift["outcome"], [string, Tone]> = {
  better: ["Better", "good"],
  worse: ["Worse", "bad"],
  noise: ["Within noise", "neutral"],
  unknown: ["Not compared", "warn"],
};

export function EntrantShifts({ entrant, after }: { entrant: EntrantComparison; after: string }) {
  const { name, shifts, flips, changes, failure, notes } = entrant;
  return (
    <Card
      title={<EntrantName name={name} />}
      actions={entrant.regressed && <Badge tone="bad">Regressed</Badge>}
    >
      {failure && <Notice tone="bad">{failure}</Notice>}
      <div className="columns shifts">
        {shifts.map((shift) => (
          <ShiftTile key={shift.measure} shift={shift} />
        ))}
      </div>
      {notes.map((note) => (
        <p key={note} className="muted">
          <Prose text={note} />
        </p>
      ))}
      {flips.length > 0 && <Flips flips={flips} run={after} entrant={name} />}
      {changes.length > 0 && <Changes label={`Changes to ${name}`} changes={changes} />}
    </Card>
  );
}

function ShiftTile({ shift }: { shift: Shift }) {
  const [title, format] = MEASURES[shift.measure];
  const [outcome, tone] = OUTCOMES[shift.outcome];
  return (
    <div className="shift">
      <div className="row spread">
        <h3>{title}</h3>
        <Badge tone={tone}>{outcome}</Badge>
      </div>
      <p className="shift-figures figure">
        <span className="muted">{format(shift.before)} →</span>{" "}
        <strong>{format(shift.after)}</strong>
      </p>
      <p className="field-hint">{shift.sentence}</p>
    </div>
  );
}

function Flips({ flips, run, entrant }: { flips: readonly Flip[]; run: string; entrant: string }) {
  const gained = flips.filter(({ passes_now }) => passes_now).length;
  return (
    <details>
      <summary>
        {counted(flips.length, "case")} flipped: {flips.length - gained} to failing, {gained} to
        passing
      </summary>
      <ul className="plain-list flips">
        {flips.map(({ case_id, prompt, passes_now }) => (
          <li key={case_id}>
            <Badge tone={passes_now ? "good" : "bad"}>
              {passes_now ? "Passes now" : "Fails now"}
            </Badge>
            <Link
              href={`/runs/${run}/answers?${new URLSearchParams({ case: case_id, entrant })}`}
              dir="auto"
            >
              {prompt || case_id}
            </Link>
          </li>
        ))}
      </ul>
    </details>
  );
}
