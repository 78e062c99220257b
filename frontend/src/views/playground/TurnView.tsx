import { memo } from "react";
import { EntrantName, Entrants } from "@/entrants/EntrantName";
import { counted, joined, milliseconds, rate } from "@/format";
import { ENTRANT } from "@/metrics";
import { Badge } from "@/ui/Badge";
import { Fold } from "@/ui/Fold";
import { ModelText, useAsWritten } from "@/ui/ModelText";
import { Problem } from "@/ui/Notice";
import { hasEnded, type Reply, type Turn } from "./useConversation";
import { forPlayground } from "./wording";

export const TurnView = memo(function TurnView({
  turn,
  streaming,
}: {
  turn: Turn;
  streaming: boolean;
}) {
  const [first, second] = turn.replies;
  return (
    <Entrants names={turn.replies.flatMap((reply) => reply?.model ?? [])}>
      <p className="verbatim said" dir="auto">
        {turn.prompt}
      </p>
      <div className="columns sides">
        {/* Each in a box of its own, which bounds how far it sticks. */}
        {first && (
          <div>
            <ReplyCard side="A" reply={first} streaming={streaming} />
          </div>
        )}
        {second && (
          <div>
            <ReplyCard side="B" reply={second} streaming={streaming} />
          </div>
        )}
      </div>
    </Entrants>
  );
});

type ReplyProps = { side: string; reply: Reply; streaming: boolean };

function ReplyCard({ side, reply, streaming }: ReplyProps) {
  const { model, text, thinking, final } = reply;
  const sample = final?.sample;
  const failure = reply.refusal ?? sample?.failure?.message;
  const writing = streaming && !hasEnded(reply);
  const [asWritten, toggle] = useAsWritten(false);
  return (
    <article className="card reply" aria-label={`Reply of ${model}`} aria-busy={writing}>
      <header className="row spread">
        <span className="row">
          <Badge>{side}</Badge>
          <EntrantName name={model} />
        </span>
        {!hasEnded(reply) && (
          <Badge tone={streaming ? "accent" : "neutral"}>
            {!streaming ? "Stopped" : text ? "Writing" : thinking ? "Thinking" : "Waiting"}
          </Badge>
        )}
        {sample?.finish === "length" && <Badge tone="warn">Cut off</Badge>}
        {text && !writing && toggle}
      </header>
      <Fold title="Thinking" text={thinking} />
      {/* Parsing Markdown anew for every few tokens would take CPU from the models. */}
      <ModelText text={text} asWritten={asWritten || writing} />
      {failure && <Problem error={forPlayground(failure)} />}
      {sample && !sample.failure && (
        <footer className="muted small figure">
          {joined(
            `${ENTRANT.ttft_ms.label} ${milliseconds(sample.ttft_ms)}`,
            `${sample.estimated ? "≈ " : ""}${rate(final.tps)}`,
            sample.tokens !== null && counted(sample.tokens, "token"),
          )}
        </footer>
      )}
    </article>
  );
}
