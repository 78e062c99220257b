import { useState } from "react";
import { Markdown } from "./Markdown";
import "./ModelText.css";

/** Markdown drops characters that can be the answer, as in `2*3*4`, so it can be turned off. */
export function useAsWritten(atFirst: boolean) {
  const [chosen, choose] = useState<boolean>();
  const asWritten = chosen ?? atFirst;
  const toggle = (
    <label className="as-written">
      <input type="checkbox" checked={asWritten} onChange={() => choose(!asWritten)} />
      As written
    </label>
  );
  return [asWritten, toggle] as const;
}

export function ModelText({ text, asWritten }: { text: string; asWritten: boolean }) {
  return asWritten ? (
    <p className="verbatim" dir="auto">
      {text}
    </p>
  ) : (
    <Markdown text={text} />
  );
}
