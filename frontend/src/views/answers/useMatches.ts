import { keepPreviousData } from "@tanstack/react-query";
import { useState } from "react";
import { api } from "@/api/client";
import type { Row } from "@/api/schema";

/** The grid holds only the start of each prompt, so the server searches. */
export function useSearch(id: string, q: string) {
  const { data, error } = api.useQuery(
    "get",
    "/api/runs/{id}/search",
    { params: { path: { id }, query: { q } } },
    { enabled: !!q, placeholderData: keepPreviousData },
  );
  const found = q && data ? new Set(data) : undefined;
  return { holds: ({ case_id }: Row) => found?.has(case_id) ?? true, error };
}

/** A case that a star moves out of a filter stays until another is chosen, so nothing jumps. */
export function useSteadyFilter(rows: readonly Row[], name: string, keeps: (row: Row) => boolean) {
  const [seen, setSeen] = useState({ name, ids: new Set<string>() });
  const earlier = seen.name === name ? seen.ids : undefined;
  const kept = rows.filter((row) => keeps(row) || earlier?.has(row.case_id));
  const ids = new Set(kept.map(({ case_id }) => case_id));
  if (ids.size !== earlier?.size) setSeen({ name, ids });
  return kept;
}
