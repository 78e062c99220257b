import { useEffect, useState } from "react";
import { api } from "@/api/client";
import { inRun } from "@/api/runs";
import { apply, fromSnapshot, type LiveState } from "./liveState";

const TYPES = ["progress", "text", "telemetry", "ended"].map((type) => `types=${type}`).join("&");
const RETRY_MS = 1000;
// The browser often shares the machine with the models, so it draws no more than it must.
const DRAW_MS = 200;

/** Takes a snapshot and follows the events after it. Whatever breaks the stream, it starts over. */
export function useLive(id: string) {
  const snapshot = api.useQuery("get", "/api/runs/{id}/live", inRun(id), {
    gcTime: 0,
    staleTime: 0,
    refetchInterval: ({ state }) => (state.data?.status === "queued" || !!state.error) && RETRY_MS,
  });
  const { data, dataUpdatedAt, refetch } = snapshot;
  const [state, setState] = useState<LiveState>();

  // Depends on `dataUpdatedAt`, as an unchanged snapshot needs a new stream too.
  useEffect(() => {
    if (!data) return;
    let latest = fromSnapshot(data);
    setState(latest);
    if (data.status !== "running") return;

    const source = new EventSource(`/api/runs/${id}/events?after=${data.seq}&${TYPES}`);
    const drawing = setInterval(() => setState(latest), DRAW_MS);
    let retry: number | undefined;
    const startOver = (delayMs: number) => {
      source.close();
      retry = setTimeout(refetch, delayMs);
    };
    source.onerror = () => startOver(RETRY_MS);
    source.onmessage = (message) => {
      const event = JSON.parse(message.data);
      if (event.type === "ended") startOver(0);
      else latest = apply(latest, event);
    };
    // A browser allows a host six connections, which hidden tabs must not use up. Coming back
    // to the tab fetches a snapshot.
    const pause = () => document.hidden && source.close();
    document.addEventListener("visibilitychange", pause);

    return () => {
      source.close();
      clearInterval(drawing);
      clearTimeout(retry);
      document.removeEventListener("visibilitychange", pause);
    };
  }, [id, data, dataUpdatedAt, refetch]);

  return { snapshot, state };
}
