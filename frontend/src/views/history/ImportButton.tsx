import { Upload } from "lucide-react";
import { useRef } from "react";
import { useLocation } from "wouter";
import { api, raw } from "@/api/client";
import { runUrl } from "@/api/runs";
import { Refusal } from "@/ui/Refusal";

export function ImportButton() {
  const picker = useRef<HTMLInputElement>(null);
  const [, navigate] = useLocation();
  const receive = api.useMutation("post", "/api/shared", {
    onSuccess: ({ id }) => navigate(runUrl(id)),
  });

  return (
    <>
      <button
        type="button"
        className="button"
        title="Add a run from its JSON export"
        disabled={receive.isPending}
        onClick={() => picker.current?.click()}
      >
        <Upload /> {receive.isPending ? "Importing…" : "Import"}
      </button>
      <input
        ref={picker}
        type="file"
        accept=".json"
        hidden
        onChange={({ target }) => {
          const file = target.files?.[0];
          if (file) receive.mutate(raw(file));
          // So that choosing the same file again counts as a change.
          target.value = "";
        }}
      />
      <Refusal title="The file was not imported" mutation={receive} />
    </>
  );
}
