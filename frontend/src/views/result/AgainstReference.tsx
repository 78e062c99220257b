import type { EntrantReport } from "@/api/schema";
import { points, whole } from "@/format";
import { Stacked } from "@/ui/Table";
import { EntrantTable } from "./EntrantTable";
import { NearnessBadge } from "./NearnessBadge";

const signed = (value: number) => `${value < 0 ? "−" : "+"}${points(Math.abs(value))}`;

export function AgainstReference({ entrants }: { entrants: readonly EntrantReport[] }) {
  const held = entrants.filter(({ closeness }) => closeness);
  const terms = held[0]?.closeness;
  if (!terms) return null;
  const confidence = Number((100 * terms.confidence).toPrecision(3));
  return (
    <EntrantTable
      title={`Against ${terms.reference}`}
      hint={`Quality minus the reference's, on the cases graded for both. It is close enough when the whole ${confidence}% interval is above −${terms.within}.`}
      entrants={held}
      columns={[
        {
          title: "Difference",
          cell: ({ closeness: near }) =>
            near && (
              <Stacked below={`${signed(near.low)} to ${signed(near.high)}`}>
                {signed(near.difference)}
              </Stacked>
            ),
        },
        {
          title: "Cases",
          cell: ({ closeness: near }) =>
            near && (
              <Stacked below={near.more_cases && `about ${whole(near.more_cases)} to add`}>
                {whole(near.cases)}
              </Stacked>
            ),
        },
        {
          title: "Result",
          kind: undefined,
          cell: ({ closeness }) => closeness && <NearnessBadge outcome={closeness.outcome} />,
        },
      ]}
    />
  );
}
