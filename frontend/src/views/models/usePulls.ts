import { useEffect } from "react";
import { api, queryClient, refresh } from "@/api/client";
import type { Pull } from "@/api/schema";

const PULLS = api.queryOptions("get", "/api/pulls");

export const isUnderWay = ({ state }: Pull) => state === "queued" || state === "running";

/** The downloads, streamed while any is under way. */
export function usePulls() {
  // The slow poll outlives a stream that the browser has given up on.
  const pulls = api.useQuery("get", "/api/pulls", undefined, { refetchInterval: 10_000 });
  const underWay = pulls.data?.some(isUnderWay);
  useEffect(() => {
    if (!underWay) return;
    const source = new EventSource("/api/pulls/events");
    source.onmessage = ({ data }) => queryClient.setQueryData(PULLS.queryKey, JSON.parse(data));
    return () => source.close();
  }, [underWay]);

  const ended = pulls.data?.filter((pull) => !isUnderWay(pull)).length;
  useEffect(() => {
    if (ended) refresh("/api/models");
  }, [ended]);
  useEffect(() => {
    if (underWay !== undefined) refresh("/api/partials");
  }, [underWay]);
  return pulls;
}
