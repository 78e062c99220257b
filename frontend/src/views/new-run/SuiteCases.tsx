import { useState } from "react";
import type { SuitePreview } from "@/api/schema";
import { counted, heading, joined, whole } from "@/format";
import { Notice } from "@/ui/Notice";
import { Stacked, Table } from "@/ui/Table";

const STEP = 100;

function told({ system, messages, prompt }: SuitePreview["suite"]["cases"][number]) {
  const turns = messages?.length ? messages.map(({ content }) => content) : [prompt];
  return [system, ...turns].filter(Boolean).join("\n\n");
}

export function SuiteCases({ preview: { suite, grading } }: { preview: SuitePreview }) {
  const [shown, setShown] = useState(STEP);
  const { cases, ignored_columns, left_out } = suite;
  const checked = cases.filter(
    ({ checks }) => checks?.length && checks.every(({ type }) => type !== "rubric"),
  ).length;
  const rows = cases
    .slice(0, shown)
    .map((each, index) => ({ ...each, graded: grading[index] ?? "" }));
  const first = cases[0] && told(cases[0]);

  return (
    <>
      <Notice tone="accent" role="status">
        <strong>{counted(cases.length, "case")}:</strong> {whole(checked)} graded by checks,{" "}
        {whole(cases.length - checked)} by the judge.
        {!!ignored_columns?.length && <p>Ignored columns: {ignored_columns.join(", ")}.</p>}
        {left_out?.map((note) => (
          <p key={note}>{note}</p>
        ))}
      </Notice>
      {first && (
        <details>
          <summary>What the model is told for the first case</summary>
          <p className="told" dir="auto">
            {first}
          </p>
        </details>
      )}
      <Table
        label="Cases"
        rows={rows}
        rowKey={({ id }) => id}
        columns={[
          {
            title: "Prompt",
            kind: "wide",
            cell: ({ id, prompt, category }) => (
              <Stacked below={joined(id, category && heading(category))}>
                <span className="clamped" dir="auto" title={prompt}>
                  {prompt}
                </span>
              </Stacked>
            ),
          },
          { title: "How it is graded", kind: "wide", cell: ({ graded }) => graded },
        ]}
      />
      {shown < cases.length && (
        <button type="button" className="button" onClick={() => setShown(shown + STEP)}>
          Show more ({whole(cases.length - shown)} left)
        </button>
      )}
    </>
  );
}
