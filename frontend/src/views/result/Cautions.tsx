import type { Caution, Report } from "@/api/schema";
import { EntrantName } from "@/entrants/EntrantName";
import { Notice } from "@/ui/Notice";
import { Prose } from "@/ui/Prose";

export function Cautions({ report }: { report: Report }) {
  const said = [
    ...report.warnings.map((caution) => ({ ...caution, name: null })),
    ...report.entrants.flatMap(({ name, warnings }) =>
      warnings.map((caution) => ({ ...caution, name })),
    ),
  ];
  if (!said.length && !report.notes.length) return null;

  return (
    <section id="warnings" className="stack tight" aria-label="Warnings and notes">
      {[...Map.groupBy(said, ({ fix }) => fix)].map(([fix, cautions]) => (
        <Warning key={fix} fix={fix} cautions={cautions} />
      ))}
      {report.notes.length > 0 && (
        <Notice>
          {report.notes.map((note) => (
            <p key={note}>
              <Prose text={note} />
            </p>
          ))}
        </Notice>
      )}
    </section>
  );
}

type Props = { fix: string; cautions: (Caution & { name: string | null })[] };

/** One cause often hits every entrant, so each message and its fix are given once. */
function Warning({ fix, cautions }: Props) {
  return (
    <Notice tone="warn">
      {[...Map.groupBy(cautions, ({ message }) => message)].map(([message, hit]) => (
        <p key={message} className="caution">
          {hit.map(({ name }) => name && <EntrantName key={name} name={name} />)}
          {message}
        </p>
      ))}
      <p className="muted">
        <Prose text={fix} />
      </p>
    </Notice>
  );
}
