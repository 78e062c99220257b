import { useLocation } from "wouter";
import { refresh } from "@/api/client";
import type { RunSummary } from "@/api/schema";

/** Options for a mutation that queues a run: it leads to that run's live view. */
export function useWatch() {
  const [, navigate] = useLocation();
  return {
    onSuccess({ id }: RunSummary) {
      navigate(`/runs/${id}/live`);
      // Pending until the page has caught up, so that its button cannot be pressed again.
      return refresh("/api/runs/{id}", "/api/system");
    },
  };
}
