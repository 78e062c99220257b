import { Star } from "lucide-react";
import { api, refresh } from "@/api/client";
import { inRun } from "@/api/runs";
import type { Answer } from "@/api/schema";
import { counted } from "@/format";
import { Problem } from "@/ui/Notice";
import { useImported } from "@/views/run/useImported";

type Props = { runId: string; caseId: string; answer: Answer };

export function Stars({ runId, caseId, answer }: Props) {
  const star = api.useMutation("put", "/api/runs/{id}/stars", {
    // One at a time, so that quick clicks land in their order.
    scope: { id: "stars" },
    onSuccess: () => refresh("/api/runs/{id}", "/api/runs/{id}/case", "/api/runs/{id}/answers"),
  });
  const given = star.isPending ? star.variables.body.stars : answer.stars;
  const give = (stars: number | null) =>
    star.mutate({ ...inRun(runId), body: { entrant: answer.entrant, case_id: caseId, stars } });

  if (useImported() !== false) {
    return <span className="table-below">{answer.stars && `${answer.stars} of 5 stars`}</span>;
  }
  return (
    <>
      <fieldset className="stars" aria-label="Your stars">
        {[1, 2, 3, 4, 5].map((stars) => (
          <button
            key={stars}
            type="button"
            aria-label={counted(stars, "star")}
            aria-pressed={stars === given}
            data-lit={stars <= (given ?? 0)}
            title={stars === given ? "Take them back" : undefined}
            onClick={() => give(stars === given ? null : stars)}
          >
            <Star />
          </button>
        ))}
      </fieldset>
      <Problem error={star.error} />
    </>
  );
}
