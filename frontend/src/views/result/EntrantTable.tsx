import type { EntrantReport } from "@/api/schema";
import { EntrantName } from "@/entrants/EntrantName";
import { Card } from "@/ui/Card";
import { type Column, Table } from "@/ui/Table";

type Props = {
  title: string;
  hint: string;
  entrants: readonly EntrantReport[];
  columns: readonly (Column<EntrantReport> | false)[];
};

/** A card of figures, a row for each entrant. With no entrants there is no card. */
export function EntrantTable({ title, hint, entrants, columns }: Props) {
  if (!entrants.length) return null;
  return (
    <Card title={title} hint={hint}>
      <Table
        label={title}
        rows={entrants}
        rowKey={({ name }) => name}
        columns={[
          { title: "Entrant", kind: "wide", cell: ({ name }) => <EntrantName name={name} /> },
          ...columns.map((column) => column && { kind: "number" as const, ...column }),
        ]}
      />
    </Card>
  );
}
