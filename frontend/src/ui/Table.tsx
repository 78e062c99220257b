import type { Key, ReactNode } from "react";
import { Scroller } from "./Scroller";
import "./Table.css";

export type Column<Row> = {
  title: string;
  cell: (row: Row) => ReactNode;
  hint?: string;
  kind?: "number" | "action" | "wide";
};

type Props<Row> = {
  label: string;
  rows: readonly Row[];
  columns: readonly (Column<Row> | false)[];
  rowKey: (row: Row) => Key;
};

export function Table<Row>({ label, rows, columns, rowKey }: Props<Row>) {
  const shown = columns.filter((column) => column !== false);
  return (
    <Scroller label={`${label} table`} className="table-scroller">
      <table className="table" aria-label={label}>
        <thead>
          <tr>
            {shown.map(({ title, hint, kind }) => (
              <th key={title} scope="col" className={kind} title={hint}>
                <span className={kind === "action" ? "visually-hidden" : undefined}>{title}</span>
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((row) => (
            <tr key={rowKey(row)}>
              {shown.map(({ title, kind, cell }) => (
                <td key={title} className={kind}>
                  {cell(row)}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </Scroller>
  );
}

/** A figure with a quieter one beneath it, such as its interval. */
export function Stacked({ children, below }: { children: ReactNode; below: ReactNode }) {
  return (
    <>
      <div>{children}</div>
      {below && <div className="table-below">{below}</div>}
    </>
  );
}
