import { api } from "@/api/client";
import { isActive } from "@/api/runs";
import type { CaseDetail, Report } from "@/api/schema";
import { heading } from "@/format";
import { Badge } from "@/ui/Badge";
import { Excerpt } from "@/ui/Excerpt";
import { Fold } from "@/ui/Fold";
import { Loaded } from "@/ui/States";
import { AnswerCard } from "./AnswerCard";

type Props = { report: Report; caseId: string; first?: string };

export function CaseAnswers({ report, caseId, first }: Props) {
  const detail = api.useQuery(
    "get",
    "/api/runs/{id}/case",
    { params: { path: { id: report.id }, query: { case_id: caseId } } },
    { refetchInterval: isActive(report.status) && 20_000 },
  );
  return (
    <Loaded query={detail}>
      {(data) => (
        <>
          <Question detail={data} />
          <div className="answers">
            {data.answers
              .toSorted((a, b) => Number(b.entrant === first) - Number(a.entrant === first))
              .map((answer) => (
                <AnswerCard key={answer.entrant} report={report} caseId={caseId} answer={answer} />
              ))}
          </div>
        </>
      )}
    </Loaded>
  );
}

function spoken({ role, content, tool_calls }: CaseDetail["messages"][number]) {
  const calls = tool_calls.map((call) => `${call.function.name}(${call.function.arguments})`);
  return `${heading(role)}: ${[content, ...calls].filter(Boolean).join("\n")}`;
}

function asJson(value: object) {
  return JSON.stringify(value, (_, inner) => inner ?? undefined, 2);
}

function Question({ detail }: { detail: CaseDetail }) {
  return (
    <div className="stack tight">
      <div className="row small muted">
        <Badge>{heading(detail.category)}</Badge>
        <code>{detail.case_id}</code>
      </div>
      <Excerpt text={detail.prompt}>
        <p className="verbatim question" dir="auto">
          {detail.prompt}
        </p>
      </Excerpt>
      <p className="muted small verbatim">{detail.grading}</p>
      <Fold title="System prompt" text={detail.system} />
      <Fold title="Whole conversation" text={detail.messages.map(spoken).join("\n\n")} />
      <Fold title="Tools" text={detail.tools.map((tool) => asJson(tool.function)).join("\n")} />
      <Fold
        title="Response format"
        text={detail.response_format && asJson(detail.response_format)}
      />
      <Fold title="Reference answer" text={detail.reference} />
    </div>
  );
}
