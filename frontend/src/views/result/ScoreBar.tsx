import type { ScoreParts } from "@/api/schema";
import { points } from "@/format";
import { PART_NAMES, PARTS } from "@/views/run/weights";
import "./ScoreBar.css";

export function ScoreBar({ parts }: { parts: ScoreParts }) {
  const spelled = PARTS.map((part) => `${PART_NAMES[part]} ${points(parts[part])}`).join(", ");
  return (
    <div title={spelled}>
      <div className="score-bar" role="img" aria-label={spelled}>
        {PARTS.map((part) => (
          <span key={part} className={`part-${part}`} style={{ width: `${parts[part]}%` }} />
        ))}
      </div>
      <div className="table-below figure" aria-hidden="true">
        {PARTS.map((part) => points(parts[part])).join(" + ")}
      </div>
    </div>
  );
}
