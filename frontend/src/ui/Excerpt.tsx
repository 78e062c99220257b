import { type ReactNode, useState } from "react";
import "./Excerpt.css";

const isLong = (text: string) => text.length > 900 || text.split("\n").length > 18;

/** Shows the top of `children`, which render `text`, until the reader asks for all of it. */
export function Excerpt({ text, children }: { text: string; children: ReactNode }) {
  const [whole, setWhole] = useState(false);
  if (!isLong(text)) return children;
  return (
    <div className="excerpt">
      <div data-cut={!whole}>{children}</div>
      <button type="button" aria-expanded={whole} onClick={() => setWhole(!whole)}>
        {whole ? "Show less" : "Show all"}
      </button>
    </div>
  );
}
