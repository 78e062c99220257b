import { useState } from "react";
import { api, refresh } from "@/api/client";
import type { PartialDownload } from "@/api/schema";
import { joined, moment, size } from "@/format";
import { Card } from "@/ui/Card";
import { Confirm } from "@/ui/Confirm";
import { Problem } from "@/ui/Notice";

const POLL_MS = 5000;

const titleOf = ({ kind, name }: PartialDownload) =>
  kind === "pull" ? `Layer ${name.slice(7, 19)}` : `Hugging Face import ${name.slice(0, 12)}`;

export function Partials() {
  const partials = api.useQuery("get", "/api/partials", undefined, {
    refetchInterval: ({ state }) => !!state.data?.some(({ in_use }) => in_use) && POLL_MS,
  });
  const [doomed, setDoomed] = useState<PartialDownload>();
  if (!partials.data?.length) return <Problem error={partials.error} />;
  return (
    <Card
      title="Unfinished downloads"
      hint="Downloading the same model again goes on from these files."
    >
      <ul className="plain-list divided">
        {partials.data.map((partial) => (
          <li key={partial.name} className="row">
            <div className="grow">
              <strong>{titleOf(partial)}</strong>
              <p className="muted small figure">
                {joined(
                  size(partial.size_bytes),
                  `last written ${moment(partial.written_at)}`,
                  partial.in_use && "a download may still be using it",
                )}
              </p>
            </div>
            <button
              type="button"
              className="button"
              aria-label={`Remove ${titleOf(partial)}`}
              disabled={partial.in_use}
              onClick={() => setDoomed(partial)}
            >
              Remove
            </button>
          </li>
        ))}
      </ul>
      {doomed && <RemovePartial partial={doomed} onClose={() => setDoomed(undefined)} />}
    </Card>
  );
}

function RemovePartial({ partial, onClose }: { partial: PartialDownload; onClose: () => void }) {
  const remove = api.useMutation("delete", "/api/partials", {
    onSuccess: () => refresh("/api/partials").then(onClose),
  });
  return (
    <Confirm
      title={`Remove ${titleOf(partial)}?`}
      verb="Remove"
      mutation={remove}
      onConfirm={() => remove.mutate({ params: { query: { name: partial.name } } })}
      onClose={onClose}
    >
      This frees {size(partial.size_bytes)}, and its download would start afresh. No installed model
      is touched.
    </Confirm>
  );
}
