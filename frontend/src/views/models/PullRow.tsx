import { X } from "lucide-react";
import { api, refresh } from "@/api/client";
import type { Pull } from "@/api/schema";
import { StatusBadge } from "@/entrants/badges";
import { joined, size } from "@/format";
import { Bar } from "@/ui/Bar";
import { Problem } from "@/ui/Notice";
import { isUnderWay } from "./usePulls";

export function PullRow({ pull, onResume }: { pull: Pull; onResume: () => void }) {
  const {
    name,
    state,
    status,
    completed_bytes: done,
    total_bytes: total,
    bytes_per_second: speed,
    error,
  } = pull;
  const stop = api.useMutation("delete", "/api/pulls", { onSuccess: () => refresh("/api/pulls") });
  const stopping = {
    disabled: stop.isPending,
    onClick: () => stop.mutate({ params: { query: { name } } }),
  };

  return (
    <li className="stack tight">
      <div className="row">
        <div className="grow">
          <div className="row">
            <strong className="verbatim">{name}</strong> <StatusBadge status={state} />
          </div>
          <p className="muted small figure">
            {joined(
              isUnderWay(pull) && status,
              !!total && `${size(done ?? 0)} of ${size(total)}`,
              state === "running" && speed != null && `${size(speed)}/s`,
            )}
          </p>
        </div>
        {(state === "cancelled" || state === "failed") && (
          <button type="button" className="button" onClick={onResume}>
            Resume
          </button>
        )}
        {isUnderWay(pull) ? (
          <button type="button" className="button" {...stopping}>
            Cancel
          </button>
        ) : (
          <button
            type="button"
            className="button quiet icon"
            title="Take it off the list"
            aria-label={`Take ${name} off the list`}
            {...stopping}
          >
            <X />
          </button>
        )}
      </div>
      {isUnderWay(pull) && (
        <Bar label={`Download of ${name}`} share={total ? (done ?? 0) / total : 0} />
      )}
      <Problem error={stop.error ?? (error ? { detail: error } : null)} />
    </li>
  );
}
