import type { Confusion, EntrantReport, LabelScore } from "@/api/schema";
import { EntrantName } from "@/entrants/EntrantName";
import { percent, UNKNOWN, whole } from "@/format";
import { Card } from "@/ui/Card";
import { type Column, Table } from "@/ui/Table";

type Entrants = { entrants: readonly EntrantReport[] };

/** Where each entrant is wrong: in which fields, and on which labels. */
export function Mistakes({ entrants }: Entrants) {
  const labelled = entrants.filter(({ confusions }) => confusions?.length);
  return (
    <>
      <Scores
        title="Fields"
        hint="The share of answers with each field right."
        entrants={entrants}
        scores={({ fields }) => fields?.map(({ name, score }) => [name, score])}
      />
      <Scores
        title="Labels"
        hint="Recall: the share of each label's cases that got it."
        entrants={entrants}
        scores={({ confusions }) =>
          confusions?.flatMap(({ labels }) => labels).map(({ name, recall }) => [name, recall])
        }
      />
      {labelled.length > 0 && (
        <Card title="What each label was taken for" hint="Counts of cases, by the right label.">
          {labelled.map(({ name, confusions }, place) => (
            <details key={name} open={place === 0}>
              <summary>
                <EntrantName name={name} />
              </summary>
              {confusions?.map((confusion, task) => (
                <Matrix key={task} title={`${name}, labels ${task + 1}`} confusion={confusion} />
              ))}
            </details>
          ))}
        </Card>
      )}
    </>
  );
}

type ScoresProps = Entrants & {
  title: string;
  hint: string;
  scores: (entrant: EntrantReport) => [string, number][] | undefined;
};

function Scores({ title, hint, entrants, scores }: ScoresProps) {
  const known = entrants
    .map((entrant) => ({ name: entrant.name, of: new Map(scores(entrant)) }))
    .filter(({ of }) => of.size);
  if (!known.length) return null;

  const names = [...new Set(known.flatMap(({ of }) => [...of.keys()]))];
  return (
    <Card title={title} hint={hint}>
      <Table
        label={title}
        rows={known}
        rowKey={({ name }) => name}
        columns={[
          { title: "Entrant", kind: "wide", cell: ({ name }) => <EntrantName name={name} /> },
          ...names.map((name) => ({
            title: name,
            kind: "number" as const,
            cell: ({ of }: (typeof known)[number]) => <Share value={of.get(name)} />,
          })),
        ]}
      />
    </Card>
  );
}

function Share({ value }: { value: number | undefined }) {
  if (value === undefined) return UNKNOWN;
  return value < 50 ? <span className="tally tone-bad">{percent(value)}</span> : percent(value);
}

function Matrix({ title, confusion: { labels } }: { title: string; confusion: Confusion }) {
  const names = new Set([
    ...labels.map(({ name }) => name),
    ...labels.flatMap(({ given }) => Object.keys(given)),
  ]);
  const counts = [...names].map(
    (title): Column<LabelScore> => ({
      title,
      kind: "number",
      cell: ({ name, given }) => (
        <Tally count={new Map(Object.entries(given)).get(title)} right={name === title} />
      ),
    }),
  );
  return (
    <Table
      label={title}
      rows={labels}
      rowKey={({ name }) => name}
      columns={[
        { title: "Right label", kind: "wide", cell: ({ name }) => <bdi>{name}</bdi> },
        ...counts,
        { title: "No label", kind: "number", cell: (row) => <Tally count={row.unlabelled} /> },
      ]}
    />
  );
}

function Tally({ count, right = false }: { count: number | undefined; right?: boolean }) {
  if (!count) return <span className="muted">0</span>;
  return <span className={`tally tone-${right ? "good" : "bad"}`}>{whole(count)}</span>;
}
