import { memo, useEffect, useRef } from "react";
import { EntrantName, Entrants } from "@/entrants/EntrantName";
import { counted, joined, milliseconds, rate } from "@/format";
import { Badge } from "@/ui/Badge";
import { Fold } from "@/ui/Fold";
import { Markdown } from "@/ui/Markdown";
import { Notice } from "@/ui/Notice";
import type { Reply, Turn } from "./useConversation";

export const TurnView = memo(function TurnView({
  turn,
  streaming,
}: {
  turn: Turn;
  streaming: boolean;
}) {
  const prompt = useRef<HTMLParagraphElement>(null);
  useEffect(() => {
    prompt.current?.scrollIntoView({ block: "start" });
  }, []);
  const [first, second] = turn.replies;
  return (
    <Entrants names={turn.replies.flatMap((reply) => reply?.model ?? [])}>
      <p ref={prompt} className="verbatim said" dir="auto">
        {turn.prompt}
      </p>
      <div className="columns sides">
        {first && <ReplyCard side="A" reply={first} streaming={streaming} />}
        {second && <ReplyCard side="B" reply={second} streaming={streaming} />}
      </div>
    </Entrants>
  );
});

type ReplyProps = { side: string; reply: Reply; streaming: boolean };

function ReplyCard({ side, reply: { model, text, thinking, final }, streaming }: ReplyProps) {
  const sample = final?.sample;
  return (
    <article
      className="card reply"
      aria-label={`Reply of ${model}`}
      aria-busy={streaming && !final}
    >
      <header className="row spread">
        <span className="row">
          <Badge>{side}</Badge>
          <EntrantName name={model} />
        </span>
        {!final && (
          <Badge tone={streaming ? "accent" : "neutral"}>
            {!streaming ? "Stopped" : text ? "Writing" : thinking ? "Thinking" : "Waiting"}
          </Badge>
        )}
        {sample?.finish === "length" && <Badge tone="warn">Cut off</Badge>}
      </header>
      <Fold title="Thinking" text={thinking} />
      {/* Parsing Markdown anew for every few tokens would take CPU from the models. */}
      {streaming && !final ? (
        <p className="verbatim" dir="auto">
          {text}
        </p>
      ) : (
        <Markdown text={text} />
      )}
      {sample?.failure && (
        <Notice tone="bad" role="alert">
          {sample.failure.message}
        </Notice>
      )}
      {sample && !sample.failure && (
        <footer className="muted small figure">
          {joined(
            `TTFT ${milliseconds(sample.ttft_ms)}`,
            `${sample.estimated ? "≈ " : ""}${rate(final.tps)}`,
            sample.tokens !== null && counted(sample.tokens, "token"),
          )}
        </footer>
      )}
    </article>
  );
}
