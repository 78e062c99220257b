import type { EntrantReport } from "@/api/schema";
import { joules, number, seconds, whole } from "@/format";

import { EntrantTable } from "./EntrantTable";

const SOURCES = {
  counter: "Energy is from the GPU's counter.",
  power: "Energy is estimated from power readings.",
};

export function Costs({ entrants }: { entrants: readonly EntrantReport[] }) {
  const sources = new Set(
    entrants.flatMap(({ cost }) => (cost?.energy_source ? SOURCES[cost.energy_source] : [])),
  );
  const metered = sources.size > 0;
  return (
    <EntrantTable
      title="Cost of a right answer"
      hint={["Wrong answers are paid for too, and so is thinking.", ...sources].join(" ")}
      entrants={entrants.filter(({ cost }) => cost)}
      columns={[
        { title: "Time", cell: ({ cost }) => seconds(cost?.seconds) },
        { title: "Tokens", cell: ({ cost }) => number(cost?.tokens) },
        metered && {
          title: "Energy",
          cell: ({ cost }) =>
            `${cost?.energy_source === "power" ? "≈ " : ""}${joules(cost?.joules)}`,
        },
        metered && {
          title: "Energy per token",
          cell: ({ cost }) => joules(cost?.joules_per_token),
        },
        {
          title: "Wait",
          hint: "The median time for a whole reply, for one user",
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
