import { api } from "@/api/client";
import { joined, moment } from "@/format";
import { SelectField } from "@/ui/Field";

type Props = { label: string; value: string; onChange: (id: string) => void };

export function RunSelect({ label, value, onChange }: Props) {
  const runs =
    api.useQuery("get", "/api/runs", { params: { query: { limit: 100 } } }).data?.runs ?? [];
  const options = Object.fromEntries([
    ["", "Choose a run"],
    // A run that is older than these still shows when the URL names it.
    ...(value && !runs.some(({ id }) => id === value) ? [[value, value]] : []),
    ...runs.map(({ id, created_at, entrants }) => [
      id,
      joined(
        moment(created_at),
        entrants
          .map(({ name }) => name)
          .join(", ")
          .slice(0, 60),
        id,
      ),
    ]),
  ]);
  return <SelectField label={label} options={options} value={value} onChange={onChange} />;
}
