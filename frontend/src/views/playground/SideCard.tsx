import { api } from "@/api/client";
import { counted } from "@/format";
import { Card } from "@/ui/Card";
import { TextField } from "@/ui/Field";
import { Problem } from "@/ui/Notice";
import { SuggestField } from "@/ui/SuggestField";
import type { Address } from "./useConversation";
import { forPlayground } from "./wording";

type Props = { title: string; address: Address; onChange: (address: Address) => void };

export function SideCard({ title, address, onChange }: Props) {
  const { url, model, key } = address;
  const served = api.useMutation("post", "/api/endpoint-models");
  const names = served.data?.map(({ name }) => name) ?? [];

  return (
    <Card title={title}>
      <div className="row bottom">
        <TextField
          label="Endpoint"
          type="url"
          placeholder="http://localhost:11434/v1"
          value={url}
          // A key was given for one server, so it does not follow the field to another.
          onChange={(text) =>
            onChange({
              ...address,
              url: text,
              key: originOf(text) === originOf(url) || !url ? key : "",
            })
          }
        />
        <TextField
          label="API key"
          type="password"
          autoComplete="off"
          placeholder="Optional, never stored"
          value={key}
          onChange={(text) => onChange({ ...address, key: text })}
        />
      </div>
      <div className="row bottom">
        <SuggestField
          label="Model"
          placeholder={served.data && `Choose from ${counted(names.length, "model")}`}
          suggestions={names}
          value={model}
          onChange={(text) => onChange({ ...address, model: text })}
        />
        <button
          type="button"
          className="button"
          disabled={!url || served.isPending}
          onClick={() => served.mutate({ body: { url: url.trim(), key: key || null } })}
        >
          List models
        </button>
      </div>
      <Problem error={served.error && forPlayground(served.error.detail)} />
    </Card>
  );
}

const originOf = (url: string) => url.split("/", 3).join("/");
