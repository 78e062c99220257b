import { useEffect, useState } from "react";
import type { Draft } from "./draft";

const KEY = "new-run";

/** Kept for the life of the tab, so that neither another view nor a reload loses the form. */
export function useEdits() {
  const [edits, setEdits] = useState<Partial<Draft>>(() =>
    JSON.parse(sessionStorage.getItem(KEY) ?? "{}"),
  );
  useEffect(() => {
    try {
      sessionStorage.setItem(KEY, JSON.stringify(edits));
    } catch {
      // Megabytes of prompts do not fit. The form still works, and an older one must not return.
      sessionStorage.removeItem(KEY);
    }
  }, [edits]);
  return [edits, setEdits] as const;
}
