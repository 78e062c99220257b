import { useEffect, useEffectEvent, useState } from "react";

const DELAY_MS = 150;

/** Shows each edit at once and commits only the last, so that typing or dragging asks once. */
export function useDelayed<T>(committed: T, commit: (value: T) => void) {
  const [edited, setEdited] = useState<T>();
  const settle = useEffectEvent((value: T) => {
    commit(value);
    setEdited(undefined);
  });
  useEffect(() => {
    if (edited === undefined) return;
    const timer = setTimeout(() => settle(edited), DELAY_MS);
    return () => clearTimeout(timer);
  }, [edited]);
  return [edited ?? committed, setEdited] as const;
}
