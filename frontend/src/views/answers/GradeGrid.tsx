import { Star } from "lucide-react";
import type { Cell, Row } from "@/api/schema";
import { EntrantName } from "@/entrants/EntrantName";
import { heading, joined, whole } from "@/format";
import { Scroller } from "@/ui/Scroller";
import { FLAGS, Grade, gradeTone } from "./Grade";
import "./GradeGrid.css";

type Props = {
  entrants: readonly string[];
  rows: readonly Row[];
  onOpen: (caseId: string, entrant?: string) => void;
};

export function GradeGrid({ entrants, rows, onOpen }: Props) {
  return (
    <Scroller label="Grades by case" className="card grade-grid">
      <table>
        <thead>
          <tr>
            <th scope="col">Case</th>
            {entrants.map((name) => (
              <th key={name} scope="col">
                <EntrantName name={name} />
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map(({ case_id, prompt, category, graded_by, cells }) => (
            <tr key={case_id}>
              <th scope="row">
                <button type="button" onClick={() => onOpen(case_id)}>
                  <span dir="auto">{prompt}</span>
                  <span className="table-below">
                    {joined(case_id, heading(category), graded_by === "judge" && "judged")}
                  </span>
                </button>
              </th>
              {cells.map((cell, column) => (
                <td key={entrants[column]}>
                  {/* Out of the tab order: the row's button opens the same answers. */}
                  <button
                    type="button"
                    tabIndex={-1}
                    className={`tone-${gradeTone(cell)}`}
                    title={describe(cell)}
                    aria-label={describe(cell)}
                    onClick={() => onOpen(case_id, entrants[column])}
                  >
                    <Grade cell={cell} />
                    {cell.stars && <Star fill="currentColor" className="starred" />}
                  </button>
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </Scroller>
  );
}

const describe = ({ grade, flags, stars }: Cell) =>
  joined(
    grade !== null && `Grade ${whole(grade)}`,
    ...flags.map((flag) => FLAGS[flag]),
    !!stars && `${stars} of 5 stars`,
  ) || FLAGS.ungraded;
