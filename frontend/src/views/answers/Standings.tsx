import type { EntrantReport } from "@/api/schema";
import { EntrantName } from "@/entrants/EntrantName";
import { points, UNKNOWN } from "@/format";
import { Scroller } from "@/ui/Scroller";

/** The leaderboard in brief, so that a star's effect shows where it is given. */
export function Standings({ entrants }: { entrants: readonly EntrantReport[] }) {
  return (
    <Scroller label="Standings">
      <ol className="standings plain-list">
        {entrants.map(({ name, rank, score, quality }) => (
          <li key={name} className="card">
            <span className="muted figure">{rank ?? UNKNOWN}</span>
            <div>
              <EntrantName name={name} oneLine />
              <p className="table-below figure">
                Score {points(score)} · Quality {points(quality)}
              </p>
            </div>
          </li>
        ))}
      </ol>
    </Scroller>
  );
}
