import { useLayoutEffect, useRef } from "react";

const NEAR_PX = 8;

/** Keeps the end of the page in view as replies grow, unless the reader has scrolled away. */
export function useFollow(turns: number) {
  const last = useRef({ turns: 0, height: 0 });
  useLayoutEffect(() => {
    const height = document.documentElement.scrollHeight;
    const wasAtEnd = scrollY + innerHeight >= last.current.height - NEAR_PX;
    const grew = turns > 0 && height > last.current.height;
    if (turns > last.current.turns || (grew && wasAtEnd)) scrollTo(0, height);
    last.current = { turns, height };
  });
}
