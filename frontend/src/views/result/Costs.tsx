import type { EntrantReport } from "@/api/schema";
import { metricColumns } from "@/entrants/columns";
import { shownIn } from "@/metrics";
import { EntrantTable } from "./EntrantTable";

const SOURCES = {
  counter: "Energy is from the GPU's counter.",
  power: "Energy is estimated from power readings.",
};

export function Costs({ entrants }: { entrants: readonly EntrantReport[] }) {
  const sources = new Set(
    entrants.flatMap(({ cost }) => (cost?.energy_source ? SOURCES[cost.energy_source] : [])),
  );
  return (
    <EntrantTable
      title="Cost of a right answer"
      hint={["Wrong answers are paid for too, and so is thinking.", ...sources].join(" ")}
      entrants={entrants.filter(({ cost }) => cost)}
      columns={metricColumns(shownIn("cost"), entrants, {
        "cost.joules": { before: ({ cost }) => cost?.energy_source === "power" && "≈ " },
      })}
    />
  );
}
