import { CircleStop, SendHorizontal } from "lucide-react";
import { useState } from "react";
import { Form } from "@/ui/Form";
import { Problem } from "@/ui/Notice";

type Props = {
  ready: boolean;
  busy: boolean;
  /** One side has finished, and need not wait for the other. */
  answered: boolean;
  error: { detail: string } | null;
  onSend: (prompt: string) => Promise<boolean>;
  onStop: () => void;
};

export function Composer({ ready, busy, answered, error, onSend, onStop }: Props) {
  const [prompt, setPrompt] = useState("");
  const sendable = ready && (!busy || answered) && Boolean(prompt.trim());

  async function send() {
    if (!sendable) return;
    setPrompt("");
    if (!(await onSend(prompt))) setPrompt(prompt);
  }

  return (
    <Form className="card pinned" onSubmit={send}>
      <Problem error={error} />
      <div className="row bottom">
        <textarea
          aria-label="Message"
          dir="auto"
          rows={2}
          value={prompt}
          placeholder={
            ready
              ? "Enter sends; Shift+Enter starts a new line"
              : "First give a side its endpoint and model"
          }
          onChange={(event) => setPrompt(event.target.value)}
          onKeyDown={(event) => {
            if (event.key !== "Enter" || event.shiftKey || event.nativeEvent.isComposing) return;
            event.preventDefault();
            send();
          }}
        />
        {busy && (
          <button type="button" className="button" onClick={onStop}>
            <CircleStop /> Stop
          </button>
        )}
        <button type="submit" className="button primary" disabled={!sendable}>
          <SendHorizontal /> Send
        </button>
      </div>
      {busy && sendable && <p className="field-hint">Sending stops the unfinished reply.</p>}
    </Form>
  );
}
