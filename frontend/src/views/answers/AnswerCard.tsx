import { Check, CircleHelp, Scale, X } from "lucide-react";
import type { Answer, CheckResult, Judgement, Report } from "@/api/schema";
import { CRITERIA } from "@/entrants/criteria";
import { EntrantName } from "@/entrants/EntrantName";
import { counted, heading, joined, points, seconds, whole } from "@/format";
import { Badge } from "@/ui/Badge";
import { Excerpt } from "@/ui/Excerpt";
import { Fold } from "@/ui/Fold";
import { ModelText, useAsWritten } from "@/ui/ModelText";
import { Notice } from "@/ui/Notice";
import { Prose } from "@/ui/Prose";
import { FLAGS, gradeTone } from "./Grade";
import { Stars } from "./Stars";
import "./AnswerCard.css";

type Props = { report: Report; caseId: string; answer: Answer };

export function AnswerCard({ report, caseId, answer }: Props) {
  const { entrant, text, flags, tokens, wait_s } = answer;
  const answered = !answer.failure && !flags.includes("not_asked");
  const quality = report.entrants.find(({ name }) => name === entrant)?.quality;
  // A check has read the text as it was written, and calls are not Markdown.
  const [asWritten, toggle] = useAsWritten(!!answer.check || answer.messages.length > 0);
  return (
    <article className="answer" aria-label={`${entrant} on ${caseId}`}>
      <header className="row">
        <EntrantName name={entrant} />
        {flags.map((flag) => (
          <Badge key={flag}>{FLAGS[flag]}</Badge>
        ))}
        {answer.grade !== null && (
          <Badge tone={gradeTone(answer)}>Grade {whole(answer.grade)}</Badge>
        )}
      </header>
      <div className="stack tight answer-text">
        <Fold title="Thinking" text={answer.thinking} />
        <Excerpt text={text}>
          <ModelText text={text} asWritten={asWritten} />
        </Excerpt>
        {answer.failure && (
          <Notice tone="bad">
            <Prose text={answer.failure.message} />
          </Notice>
        )}
        {text && toggle}
      </div>
      {answer.check && <CheckNote check={answer.check} />}
      {answer.judgement && <JudgeNote judgement={answer.judgement} />}
      {answered && (
        <footer className="row spread">
          <Stars runId={report.id} caseId={caseId} answer={answer} />
          <span className="table-below figure">
            {joined(
              tokens !== null && counted(tokens, "token"),
              wait_s !== null && seconds(wait_s),
              !!answer.stars && `Quality now ${points(quality)}`,
            )}
          </span>
        </footer>
      )}
    </article>
  );
}

function CheckNote({ check: { passed, reason } }: { check: CheckResult }) {
  const [Icon, tone, outcome] =
    passed === null
      ? [CircleHelp, "neutral", "Not checked"]
      : passed
        ? [Check, "good", "Passed"]
        : [X, "bad", "Failed"];
  return (
    <div className={`answer-note tone-${tone}`}>
      <Icon />
      <p className="verbatim">
        <strong>{outcome}:</strong> {reason}
      </p>
    </div>
  );
}

function JudgeNote({ judgement: { marks, reason, raw } }: { judgement: Judgement }) {
  return (
    <div className="answer-note tone-accent">
      <Scale />
      <div className="stack tight">
        {marks && (
          <dl className="marks">
            {CRITERIA.map((criterion) => (
              <div key={criterion}>
                <dt>{heading(criterion)}</dt>
                <dd className="figure">{points(marks[criterion])}</dd>
              </div>
            ))}
          </dl>
        )}
        {reason && (
          <p className="verbatim">
            <strong>Judge:</strong> {reason}
          </p>
        )}
        <Fold title="What the judge wrote" text={raw} />
      </div>
    </div>
  );
}
