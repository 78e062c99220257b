import type { Change } from "@/api/schema";
import { heading, UNKNOWN } from "@/format";
import { Table } from "@/ui/Table";

export function Changes({ label, changes }: { label: string; changes: readonly Change[] }) {
  return (
    <Table
      label={label}
      rows={changes}
      rowKey={({ what }) => what}
      columns={[
        { title: "Changed", cell: ({ what }) => heading(what) },
        { title: "Before", kind: "wide", cell: ({ before }) => before ?? UNKNOWN },
        { title: "After", kind: "wide", cell: ({ after }) => after ?? UNKNOWN },
      ]}
    />
  );
}
