import { useSearchParams } from "wouter";

type Changes = Record<string, string | number | null>;

/** A view's filters live in its URL, so that a reload or a link shows the same thing. */
export function useAddress() {
  const [params, setParams] = useSearchParams();

  const change = (changes: Changes) => {
    // From the live URL, since a delayed change must not undo one made meanwhile.
    const next = new URLSearchParams(location.search);
    for (const [name, value] of Object.entries(changes)) {
      if (value === null || value === "") next.delete(name);
      else next.set(name, String(value));
    }
    setParams(next, { replace: true });
  };

  return {
    get: (name: string) => params.get(name) ?? "",
    page: Math.max(1, Math.floor(Number(params.get("page"))) || 1),
    change,
    filter: (changes: Changes) => change({ ...changes, page: null }),
  };
}
