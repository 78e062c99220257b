import type { EntrantReport } from "@/api/schema";
import { joules, seconds, whole } from "@/format";
import { Stacked } from "@/ui/Table";
import { EntrantTable } from "./EntrantTable";

const SOURCES = { counter: "from the GPU's counter", power: "from power readings" };

export function Costs({ entrants }: { entrants: readonly EntrantReport[] }) {
  const metered = entrants.some(({ cost }) => cost?.energy_source);
  return (
    <EntrantTable
      title="Cost of a right answer"
      hint="Wrong answers are paid for too, and so is thinking."
      entrants={entrants.filter(({ cost }) => cost)}
      columns={[
        { title: "Time", cell: ({ cost }) => seconds(cost?.seconds) },
        { title: "Tokens", cell: ({ cost }) => whole(cost?.tokens) },
        metered && {
          title: "Energy",
          cell: ({ cost }) => (
            <Stacked below={cost?.energy_source && SOURCES[cost.energy_source]}>
              {joules(cost?.joules)}
            </Stacked>
          ),
        },
        metered && {
          title: "Energy per token",
          cell: ({ cost }) => joules(cost?.joules_per_token),
        },
        {
          title: "Typical reply",
          hint: "The median time for a whole reply, asked alone",
          cell: ({ wait_s }) => seconds(wait_s),
        },
        entrants.some(({ think }) => think) && {
          title: "Thinking tokens",
          hint: "The median per answer",
          cell: ({ thinking_tokens }) => whole(thinking_tokens),
        },
      ]}
    />
  );
}
