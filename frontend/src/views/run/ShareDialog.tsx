import { useState } from "react";
import { api } from "@/api/client";
import { inRun } from "@/api/runs";
import type { SharePreview } from "@/api/schema";
import { size } from "@/format";
import { Dialog } from "@/ui/Dialog";
import { Checkbox, Field, TextField } from "@/ui/Field";
import { Form } from "@/ui/Form";
import { Notice, Problem } from "@/ui/Notice";
import { Loaded } from "@/ui/States";

export function ShareDialog({ id, onClose }: { id: string; onClose: () => void }) {
  const [url, setUrl] = useState("");
  const [token, setToken] = useState("");
  const [kept, setKept] = useState({ keep_text: false, keep_host: false });
  const preview = api.useQuery(
    "get",
    "/api/runs/{id}/share",
    { params: { path: { id }, query: kept } },
    { gcTime: 0 },
  );
  const send = api.useMutation("post", "/api/runs/{id}/share");

  return (
    <Dialog title="Share this run" onClose={onClose}>
      <Form
        onSubmit={() =>
          send.mutate({ ...inRun(id), body: { url, token: token.trim() || null, ...kept } })
        }
      >
        <div className="columns narrow">
          <TextField
            label="Server"
            type="url"
            required
            placeholder="https://bakeoff.example.org"
            hint="Any bakeoff server."
            value={url}
            onChange={setUrl}
          />
          <TextField
            label="Its sharing token"
            type="password"
            autoComplete="off"
            hint="If it asks for one. Not stored."
            value={token}
            onChange={setToken}
          />
        </div>
        <div className="stack tight">
          <Checkbox
            label="Include my own prompts and their answers"
            value={kept.keep_text}
            onChange={(keep_text) => setKept({ ...kept, keep_text })}
          />
          <Checkbox
            label="Include host names and addresses"
            value={kept.keep_host}
            onChange={(keep_host) => setKept({ ...kept, keep_host })}
          />
        </div>
        <Loaded query={preview}>{(data) => <Payload preview={data} />}</Loaded>
        <Problem error={send.error} />
        {send.data && (
          <Notice tone="good" role="status">
            {send.data.new
              ? `Shared. It is run ${send.data.id} there.`
              : "That server has this run already."}
          </Notice>
        )}
        <div className="dialog-actions">
          <button
            type="submit"
            className="button primary"
            disabled={!preview.data || send.isPending}
          >
            {send.isPending ? "Sending…" : "Send"}
          </button>
        </div>
      </Form>
    </Dialog>
  );
}

function Payload({
  preview: { summary, content, size_bytes, truncated },
}: {
  preview: SharePreview;
}) {
  return (
    <>
      <Notice>
        {summary.map((sentence) => (
          <p key={sentence}>{sentence}</p>
        ))}
      </Notice>
      <Field
        label={`Exactly what is sent (${size(size_bytes)})`}
        hint={truncated && "Only its start is shown."}
      >
        {(ids) => <textarea {...ids} className="code" rows={7} readOnly value={content} />}
      </Field>
    </>
  );
}
