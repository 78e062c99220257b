import { Repeat, Trash2 } from "lucide-react";
import { useState } from "react";
import { Link } from "wouter";
import { api, refresh } from "@/api/client";
import { inRun, isActive, runUrl } from "@/api/runs";
import type { RunSummary } from "@/api/schema";
import { StatusBadge } from "@/entrants/badges";
import { EntrantName, Entrants } from "@/entrants/EntrantName";
import { joined, moment, points, rate } from "@/format";
import { Badge } from "@/ui/Badge";
import { Confirm } from "@/ui/Confirm";
import { Refusal } from "@/ui/Refusal";
import { useWatch } from "@/views/run/useWatch";
import "./RunRow.css";

const ENTRANTS_SHOWN = 4;

type Props = { run: RunSummary; ticked: boolean; onTick: (on: boolean) => void };

export function RunRow({ run, ticked, onTick }: Props) {
  const { id, status, entrants } = run;
  const [asking, setAsking] = useState(false);
  const repeat = api.useMutation("post", "/api/runs/{id}/again", useWatch());
  const remove = api.useMutation("delete", "/api/runs/{id}", {
    onSuccess() {
      onTick(false);
      return refresh("/api/runs");
    },
  });

  return (
    <li className="run-row">
      <input
        type="checkbox"
        aria-label={`Compare run ${id}`}
        checked={ticked}
        onChange={(event) => onTick(event.target.checked)}
      />
      <div>
        <div className="row">
          <Link href={runUrl(id, status)} className="run-link">
            {joined(
              moment(run.created_at),
              run.suite ?? (run.sweep ? "context sweep" : "speed only"),
            )}
          </Link>
          <StatusBadge status={status} />
          {run.imported && <Badge>Imported</Badge>}
        </div>
        {run.sentence && <p className="clamped">{run.sentence}</p>}
        <Entrants names={entrants.map(({ name }) => name)}>
          <ul className="plain-list run-entrants">
            {entrants.slice(0, ENTRANTS_SHOWN).map(({ name, score, tps }) => (
              <li key={name}>
                <EntrantName name={name} />{" "}
                <span className="muted figure">
                  {score !== null ? `Score ${points(score)}` : tps !== null && rate(tps)}
                </span>
              </li>
            ))}
            {entrants.length > ENTRANTS_SHOWN && (
              <li className="muted">and {entrants.length - ENTRANTS_SHOWN} more</li>
            )}
          </ul>
        </Entrants>
        <p className="field-hint">{joined(id, run.hardware)}</p>
      </div>
      <div className="run-actions">
        {!run.imported && (
          <button
            type="button"
            className="button quiet icon"
            title="Run again"
            aria-label={`Run ${id} again`}
            disabled={repeat.isPending}
            onClick={() => repeat.mutate(inRun(id))}
          >
            <Repeat />
          </button>
        )}
        <button
          type="button"
          className="button quiet icon"
          title="Delete"
          aria-label={`Delete run ${id}`}
          disabled={isActive(status)}
          onClick={() => setAsking(true)}
        >
          <Trash2 />
        </button>
      </div>
      <Refusal title="The run was not started" mutation={repeat} />
      {asking && (
        <Confirm
          title={`Delete run ${id}?`}
          verb="Delete"
          mutation={remove}
          onConfirm={() => remove.mutate(inRun(id))}
          onClose={() => setAsking(false)}
        >
          Its results, answers and stars are removed for good.
        </Confirm>
      )}
    </li>
  );
}
