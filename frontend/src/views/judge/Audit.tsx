import type { JudgeAudit } from "@/api/schema";
import { counted, joined } from "@/format";
import { Bar } from "@/ui/Bar";

export function Audit({ audit }: { audit: JudgeAudit }) {
  const { pairs, tied, ungraded } = audit;
  const rivals = [
    { name: "This judge", right: audit.right },
    { name: "“The longer answer wins”", right: audit.longer_right, color: "var(--line-strong)" },
  ];
  return (
    <div className="stack tight">
      <h3>How often it picks the better answer</h3>
      {rivals.map(({ name, right, color }) => (
        <div key={name}>
          <div className="row spread small">
            {name}{" "}
            <strong className="figure">
              {right} of {pairs}
            </strong>
          </div>
          <Bar share={right / pairs} color={color} />
        </div>
      ))}
      <p className="field-hint">
        {joined(
          counted(pairs, "labelled pair"),
          audit.source,
          tied > 0 && `${tied} tied`,
          ungraded > 0 && `${ungraded} ungraded`,
        )}
      </p>
    </div>
  );
}
